"""How kernels are compiled, and the one array layout that they are compiled for.

The first start waits for the default step's kernels. They take their arrays from the caller,
because each kind of allocation or array expression in a kernel adds tenths of a second to that.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike

Function = TypeVar("Function", bound=Callable[..., Any])

# "nnan" and "ninf" are left out, so that comparisons with NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "no_cfunc_wrapper": True,  # nothing calls one, and it takes time to compile
}
_KERNELS: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable."""
    try:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba's "no locator available": a read-only install and no home
        dispatcher = numba.njit(**_OPTIONS)(function)
    _KERNELS.append(dispatcher)
    return cast(Function, dispatcher)


def compiled_kernels() -> int:
    """Count the compiled signatures. After warm-up this must not grow."""
    return sum(len(dispatcher.overloads) for dispatcher in _KERNELS)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, which saves compiling its door from Python."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it, so that their loops can be vectorised."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def contiguous(array: np.ndarray, dtype: DTypeLike) -> np.ndarray:
    """Return a contiguous, writable array: any other layout would compile a kernel anew."""
    fits = array.dtype == dtype and array.flags.carray
    return array if fits else np.array(array, dtype, order="C")
