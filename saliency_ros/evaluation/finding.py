"""Whether everyone is found: in crowds, far away, very near, of any skin, and at any roll."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from saliency_ros.attention.result import Result
from saliency_ros.attention.targets import Person
from saliency_ros.base.errors import InputError
from saliency_ros.evaluation.behaviour import heads_at, played
from saliency_ros.evaluation.splits import split_of
from saliency_ros.evaluation.visit import Stage
from saliency_ros.frames.frame import Frame
from saliency_ros.geometry.camera import Camera
from saliency_ros.parameters.settings import Settings
from saliency_ros.recordings.photos import read_photo
from saliency_ros.simulation.figures import Actor
from saliency_ros.simulation.lobby import Lobby

_RATE = 10  # frames a second
_PHOTO_SECONDS = 1.5
_ROOM_SECONDS = 3.0
_HEIGHTS = {"under 16 px": 16, "16 to 24 px": 24, "24 to 40 px": 40, "40 px or more": math.inf}
_LEAST_FACING = 32  # pixels of a head's height, from which facing is scored
_AWAY = -2  # in the fifth column of a head
_FOREHEAD = 0.4  # of a head's height, from its top
_MOST_CUT = 3  # faces of one photo
_ROLLS = {"on its side": 1, "upside down": 2}  # in quarter turns
_FACE = 40  # pixels
_FACE_PLACES = ((110, 170), (250, 260), (390, 150), (530, 240))  # in a frame of 640×480
_FACES_A_GROUP = 400


def score_crowds(
    photos: Iterable[tuple[np.ndarray, np.ndarray]], settings: Settings
) -> dict[str, float]:
    """Score who is known after 1.5 s of each photo, and its first fixation when it is rolled.

    A photo comes with the rows of `Dataset.heads_with_facing`.
    """
    found = defaultdict(list)
    real: list[bool] = []
    facings = []
    for bgr, heads in photos:
        boxes = heads[:, :4]
        people = people_after([bgr] * round(_PHOTO_SECONDS * _RATE + 1), settings)
        owners = match(people, boxes)
        real += [index in owners for index in range(len(people))]
        for height, front, owner in zip(heads[:, 3], heads[:, 4], owners, strict=True):
            name = next(name for name, limit in _HEIGHTS.items() if height < limit)
            found[name].append(owner >= 0)
            if owner >= 0 and height >= _LEAST_FACING:
                facings.append((people[owner].facing, front))
        for box in boxes[(heads[:, 4] == 1) & (heads[:, 3] >= _LEAST_FACING)][:_MOST_CUT]:
            found["found without a forehead"].append(_is_found_cut(bgr, box, settings))
        for name, turns in _ROLLS.items():
            found[f"first on a head, {name}"].append(_first_on_a_head(bgr, boxes, turns, settings))
    means = {f"found, {name}": found.pop(name, []) for name in _HEIGHTS}
    means |= {"precision": real, **found}
    figures = {name: float(np.mean(values)) for name, values in means.items() if values}
    facing, front = np.reshape(facings, (-1, 2)).T
    if (front > 0).any() and (front < 0).any():
        figures["facing AUC"] = area_under_roc(facing[front > 0], facing[front < 0])
    if (front == _AWAY).any():
        figures["median facing of backs"] = float(np.median(facing[front == _AWAY]))
    return figures


def _rows(table: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    lines = table.read_text("utf-8-sig", "replace").splitlines() or [""]
    delimiter = max(",;\t", key=lines[0].count)
    lines[0] = lines[0].lower()
    reader = csv.DictReader(lines, delimiter=delimiter, restval="", skipinitialspace=True)
    if not set(columns) <= set(reader.fieldnames or ()):
        raise InputError(f"{table} needs a first line with the columns {' and '.join(columns)}")
    return list(reader)


def match(people: Sequence[Person], boxes: np.ndarray) -> np.ndarray:
    """Return for each box the index of the person who lies in it, or -1. Each counts once."""
    owners = np.full(len(boxes), -1)
    places = np.reshape([(person.u + 0.5, person.v + 0.5) for person in people], (-1, 1, 2))
    offsets = np.abs(places - boxes[:, :2] - boxes[:, 2:] / 2) / np.maximum(boxes[:, 2:], 1)
    distances = offsets.max(2)
    pairs = np.argwhere(distances <= 0.5)
    for person, box in pairs[np.argsort(distances[tuple(pairs.T)], kind="stable")]:
        if owners[box] < 0 and person not in owners:
            owners[box] = person
    return owners


def area_under_roc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """Return the chance that a positive scores above a negative. A tie counts half."""
    ranks = [np.sort(negatives).searchsorted(positives, side) for side in ("left", "right")]
    return float(np.mean(ranks) / len(negatives))


def _results(
    images: Iterable[np.ndarray], settings: Settings, camera: Camera | None = None
) -> Iterator[Result]:
    frames = (Frame(bgr, 10**9 + n * 10**9 // _RATE, camera) for n, bgr in enumerate(images))
    return played(frames, settings)


def people_after(
    images: Iterable[np.ndarray], settings: Settings, camera: Camera | None = None
) -> list[Person]:
    """Return who is in view at the end of some frames, which come ten a second."""
    *_, last = _results(images, settings, camera)
    return [person for person in last.people if person.in_view]


def _is_found_cut(bgr: np.ndarray, box: np.ndarray, settings: Settings) -> bool:
    """Slide the photo up until the frame's edge lies at a face's brow."""
    brow = round(box[1] + _FOREHEAD * box[3])
    slid = np.roll(bgr, -brow, axis=0)
    people = people_after([slid] * round(_PHOTO_SECONDS * _RATE + 1), settings)
    return bool(match(people, box[None] - (0, brow, 0, 0))[0] >= 0)


def _first_on_a_head(bgr: np.ndarray, boxes: np.ndarray, turns: int, settings: Settings) -> bool:
    for _ in range(turns):
        left, top, width, height = boxes.T
        boxes = np.column_stack([top, bgr.shape[1] - left - width, height, width])
        bgr = cv2.rotate(bgr, cv2.ROTATE_90_COUNTERCLOCKWISE)
    rolled = replace(settings, camera=replace(settings.camera, roll=turns * math.pi / 2))
    return bool(heads_at(next(_results([bgr], rolled)).fixation, boxes).any())


def far_and_near(stage: Stage) -> dict[str, float]:
    """Nine people stand across a wide lens, or one at arm's length. Who is known after 3 s?"""
    wide = Camera.from_fov(1280, 720, math.radians(100))
    wider = Camera.from_fov(640, 480, math.radians(120))
    usual = Camera.from_fov(640, 480, stage.settings.camera.horizontal_fov)
    figures = [figure for view in ("front", "side", "back") for figure in stage.figures(view, 3)]
    bearings = np.random.RandomState(stage.seed).permutation(np.linspace(-42, 42, len(figures)))

    def row(distance: float) -> list[Actor]:
        places = enumerate(zip(figures, bearings, strict=True))
        return [Actor.standing(str(n), one, bearing, distance) for n, (one, bearing) in places]

    close = [Actor.standing("close", replace(figures[0], head_level=1.45), 0, 0.4)]
    return {
        "found at 6 m, 100°, 720p": _share_found(stage, row(6), wide),
        "found at 9 m, 100°, 720p": _share_found(stage, row(9), wide),
        "found at 3 m, 120°, VGA": _share_found(stage, row(3), wider),
        "found at 0.4 m": _share_found(stage, close, usual),
    }


def _share_found(stage: Stage, actors: list[Actor], camera: Camera) -> float:
    lobby = Lobby(read_photo(stage.room), actors, camera, stage.seed)
    times = np.arange(round(_ROOM_SECONDS * _RATE) + 1) / _RATE
    people = people_after((lobby.shot(time).bgr for time in times), stage.settings, camera)
    boxes = np.array([head.box for head in lobby.shot(times[-1]).heads.values()])
    return float(np.mean(match(people, boxes) >= 0))


def phantoms(stage: Stage) -> dict[str, float]:
    """Count the people who are ever reported in 3 s of each of four views of an empty room."""
    camera = Camera.from_fov(1280, 720, math.radians(100))
    lobby = Lobby(read_photo(stage.room), [], camera, stage.seed)
    count = 0
    for yaw in np.arange(4) * math.pi / 2:
        images = (lobby.shot(0, yaw).bgr for _ in range(round(_ROOM_SECONDS * _RATE)))
        results = _results(images, stage.settings, camera)
        count += len({person.id for result in results for person in result.people})
    return {"phantoms a view": count / 4}


def score_groups(
    table: Path, rooms: Sequence[Path], settings: Settings, every: int = 1
) -> dict[str, dict[str, float]]:
    """Return the share found of each group's held-out faces, 40 px high on drawn shoulders.

    `table` is FairFace's, with the columns `file` and `race`, beside the folder fair_face/.
    Every group gets the same rooms, places and clothes.
    """
    groups = defaultdict(list)
    for row in _rows(table, ("file", "race")):
        path = table.parent / "fair_face" / row["file"]
        if split_of(path.name) == "test" and path.is_file():
            groups[row["race"]].append(path)
    if not groups or not rooms:
        raise InputError(f"it needs photos of rooms, and the faces of {table} in fair_face/")
    figures = {}
    for group, paths in tqdm(sorted(groups.items()), "faces", unit="group", leave=False):
        faces = paths[:_FACES_A_GROUP:every]
        random = np.random.RandomState(0)
        found: list[bool] = []
        for start in range(0, len(faces), len(_FACE_PLACES)):
            room = read_photo(rooms[random.randint(len(rooms))])
            bgr, boxes = _with_faces(room, faces[start : start + len(_FACE_PLACES)], random)
            people = people_after([bgr] * round(_PHOTO_SECONDS * _RATE + 1), settings)
            found.extend(match(people, boxes) >= 0)
        figures[group] = {"faces": len(found), "found": float(np.mean(found))}
    return figures


def _with_faces(
    room: np.ndarray, faces: Sequence[Path], random: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray]:
    bgr = cv2.resize(room, (640, 480), interpolation=cv2.INTER_AREA)
    half = _FACE // 2
    y, x = np.indices((_FACE, _FACE)) + 0.5 - half
    oval = np.hypot(x / 0.85, y) < half
    boxes = []
    for path, place in zip(faces, _FACE_PLACES, strict=False):
        u, v = (place + random.randint(-25, 26, 2)).tolist()
        cloth = random.randint(20, 200, 3).tolist()
        cv2.ellipse(bgr, (u, v + 2 * _FACE), (_FACE, 3 * half), 0, 0, 360, cloth, cv2.FILLED)
        face = cv2.resize(read_photo(path), (_FACE, _FACE), interpolation=cv2.INTER_AREA)
        bgr[v - half : v + half, u - half : u + half][oval] = face[oval]
        boxes.append((u - half, v - half, _FACE, _FACE))
    return bgr, np.array(boxes, float)
