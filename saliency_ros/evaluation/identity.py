"""Whether each id stays on one person, in a clip with a box and an id for every body."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.behaviour import Behaviour, heads_at, played
from saliency_ros.evaluation.clips import LabelledClip
from saliency_ros.evaluation.columns import in_pixels
from saliency_ros.parameters.settings import Settings

COLUMNS = ("x", "y", "width", "height")
_HEAD_BELOW_TOP = 0.08  # of a body's height
_MATCH = 0.14  # of a body's height: a head that lies nearer than this is that body's
_HEAD = 0.135  # of a body's height
_SMALL = (16, 32)  # pixels of a head's height


class Identities:
    """Counts how often each of our ids is on each person."""

    def __init__(self) -> None:
        self._near: Counter[tuple[int, str]] = Counter()
        self._matched: Counter[tuple[int, str]] = Counter()
        self._ids: set[int] = set()
        self._heads = 0
        self._bodies = 0

    def add(
        self, ids: Sequence[int], heads: np.ndarray, names: Sequence[str], bodies: np.ndarray
    ) -> None:
        """Take one frame's heads as (u, v), and its true bodies as (left, top, width, height)."""
        self._ids.update(ids)
        self._heads += len(ids)
        self._bodies += len(names)
        distances = _distances(heads, bodies)
        near = distances <= _MATCH
        self._near.update((ids[head], names[body]) for head, body in np.argwhere(near))
        pairs = zip(*linear_sum_assignment(np.where(near, distances, 1e3)), strict=True)
        self._matched.update((ids[head], names[body]) for head, body in pairs if near[head, body])

    def figures(self) -> dict[str, float]:
        """Return IDF1 (Ristani et al. 2016), purity, and what limits them."""
        near = _as_matrix(self._near)
        matched = _as_matrix(self._matched)
        agreed = near[linear_sum_assignment(near, maximize=True)].sum()
        return {
            "IDF1": float(2 * agreed / max(self._heads + self._bodies, 1)),
            "purity": float(matched.max(1, initial=0).sum() / max(matched.sum(), 1)),
            "recall": float(matched.sum() / max(self._bodies, 1)),
            "precision": float(matched.sum() / max(self._heads, 1)),
            "ids": len(self._ids),
        }


def _head_places(bodies: np.ndarray) -> np.ndarray:
    return bodies[:, :2] + bodies[:, 2:] * (0.5, _HEAD_BELOW_TOP)


def _distances(heads: np.ndarray, bodies: np.ndarray) -> np.ndarray:
    """Return how far each head lies from that of each body, in the body's heights."""
    return np.linalg.norm(heads.reshape(-1, 1, 2) - _head_places(bodies), axis=2) / bodies[:, 3]


def small_heads_found(heads: np.ndarray, bodies: np.ndarray, shape: tuple[int, ...]) -> list[bool]:
    """Tell which of the small heads are found that lie in the frame and behind no nearer body."""
    places = _head_places(bodies)
    within = places[:, None] - bodies[:, :2]
    feet = bodies[:, 1] + bodies[:, 3]
    hidden = (((within > 0) & (within < bodies[:, 2:])).all(2) & (feet > feet[:, None])).any(1)
    in_frame = ((places >= 0) & (places < shape[1::-1])).all(1)
    small = np.digitize(_HEAD * bodies[:, 3], _SMALL) == 1
    matches = _distances(heads, bodies[small & in_frame & ~hidden]) <= _MATCH
    return [bool(column.any()) for column in matches.T]


def _as_matrix(counts: Counter[tuple[int, str]]) -> np.ndarray:
    """Return a row for each id and a column for each person."""
    ids = {key for key, _ in counts}
    names = {name for _, name in counts}
    cells = [counts[key, name] for key in ids for name in names]
    return np.array(cells, int).reshape(len(ids), len(names))


def score_identity(video: Path, settings: Settings, fps: float | None) -> dict[str, float]:
    """Score the ids of the people among the targets, and the fixations on people."""
    clip = LabelledClip(video, COLUMNS, "id", fps)
    if (clip.values[:, 2:] <= 0).any():
        raise InputError(f"{clip.table}: a box has no width or no height")
    identities = Identities()
    behaviour = Behaviour()
    on_nobody = []
    small = []
    for index, result in enumerate(behaviour.watch(played(clip.frames(), settings))):
        if index not in clip.scored:
            continue
        names, bodies = clip.labels(index)
        bodies = in_pixels(bodies, clip.values, result.camera.shape)
        people = [target for target in result.targets if target.person]
        heads = np.array([(person.u, person.v) for person in people])
        identities.add([person.id for person in people], heads, names, bodies)
        small += small_heads_found(heads, bodies, result.camera.shape)
        if result.fixation and result.fixation.person:
            on_nobody.append(not heads_at(result.fixation, bodies).any())
    return {
        **identities.figures(),
        "fixations on nobody": sum(on_nobody) / max(len(on_nobody), 1),
        **({"visible heads of 16 to 32 px": float(np.mean(small))} if small else {}),
        "shifts a minute": behaviour.figures()["shifts a minute"],
    }
