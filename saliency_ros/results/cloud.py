"""A structured array as the fields of a PointCloud2, for the node and for recorded bags alike."""

from collections.abc import Callable
from typing import Any

import numpy as np

_DATATYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")  # PointField numbers them from 1


def cloud_fields(points: np.ndarray, point_field: Callable[..., Any]) -> dict[str, Any]:
    """Return all but `header` and `data` for one row of little-endian points."""
    layout: Any = points.dtype.fields
    fields = [
        point_field(name=name, offset=offset, datatype=_DATATYPES.index(kind.str[1:]) + 1, count=1)
        for name, (kind, offset) in layout.items()
    ]
    return {
        "height": 1,
        "width": len(points),
        "fields": fields,
        "is_bigendian": False,
        "point_step": points.itemsize,
        "row_step": points.nbytes,
        "is_dense": True,
    }
