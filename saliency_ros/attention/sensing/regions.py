"""Cutting a coarse map into regions, each of which attention treats as one object."""

import numpy as np

from saliency_ros.base.jit import kernel

MAX_REGIONS = 100
_EXTENT = 0.55  # a region reaches down to this share of its peak
_CORE = 0.7  # its centre is taken over what is above this share
_FLAT = 0.05  # and all that is this much higher counts alike
X, Y, PEAK, AREA, FEATURES = range(5)  # the columns of measure()'s result


def label(heights: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """Number the hills from 0, highest first; -1 is the ground between them.

    A hill grows from a cell of the mask `peaks`. One that runs into a higher hill is its
    shoulder, and takes its number.
    """
    seeds, labels = np.flatnonzero(peaks), np.full(heights.shape, -1, np.int32)
    seeds = seeds[np.argsort(-heights.take(seeds), kind="stable")]
    _grow(heights.reshape(-1), heights.shape[1], seeds, labels.reshape(-1), labels.flatten())
    return labels


@kernel
def _grow(
    heights: np.ndarray, columns: int, seeds: np.ndarray, labels: np.ndarray, queue: np.ndarray
) -> None:
    count = 0
    for n in range(len(seeds)):
        if labels[seeds[n]] >= 0 or count == MAX_REGIONS:
            continue
        number = count
        least = _EXTENT * heights[seeds[n]]
        labels[seeds[n]] = count
        queue[0] = seeds[n]
        done, found = 0, 1
        while done < found:
            here = queue[done]
            done += 1
            x = here % columns
            for cell in (here - columns, here + columns, here - (x > 0), here + (x < columns - 1)):
                if 0 <= cell < len(labels):
                    if 0 <= labels[cell] < number:
                        number = labels[cell]
                    elif labels[cell] < 0 and heights[cell] >= least:
                        labels[cell] = count
                        queue[found] = cell
                        found += 1
        for i in range(found):
            labels[queue[i]] = number
        count += number == count


def measure(labels: np.ndarray, priority: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Return a row for each region: its centre, peak and area, and the means of features (H, W, F).

    Centre and means are weighted towards the core. A centre that misses the core, as that of a
    ring does, moves to a strong cell near it.
    """
    table = np.zeros((labels.max() + 1, FEATURES + features.shape[2]))
    _measure(labels, priority, features, table, np.zeros((len(table), 4)))
    return table


@kernel
def _measure(
    labels: np.ndarray,
    priority: np.ndarray,
    features: np.ndarray,
    table: np.ndarray,
    best: np.ndarray,
) -> None:
    """`best` is scratch: the x, y and score of each region's best cell, and its mass."""
    for stage in range(3):
        for y in range(labels.shape[0]):
            for x in range(labels.shape[1]):
                k = labels[y, x]
                if k < 0:
                    continue
                weight = priority[y, x] - _CORE * table[k, PEAK]
                if stage == 0:
                    table[k, AREA] += 1
                    if priority[y, x] > table[k, PEAK]:
                        table[k, PEAK] = priority[y, x]
                elif stage == 1 and weight > 0:
                    weight = weight if weight < _FLAT * table[k, PEAK] else _FLAT * table[k, PEAK]
                    best[k, 3] += weight
                    share = weight / best[k, 3]
                    table[k, X] += share * (x - table[k, X])
                    table[k, Y] += share * (y - table[k, Y])
                    for f in range(features.shape[2]):
                        table[k, FEATURES + f] += share * (
                            features[y, x, f] - table[k, FEATURES + f]
                        )
                elif stage == 2:
                    across, down = x - table[k, X], y - table[k, Y]
                    score = weight / (1 + 4 * (across * across + down * down) / table[k, AREA])
                    if score > best[k, 2]:
                        best[k, 0], best[k, 1], best[k, 2] = x, y, score
    for k in range(len(table)):
        y, x = int(table[k, Y] + 0.5), int(table[k, X] + 0.5)
        if labels[y, x] != k or priority[y, x] < _CORE * table[k, PEAK]:
            table[k, X], table[k, Y] = best[k, 0], best[k, 1]
