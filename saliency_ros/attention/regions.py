"""Cutting a coarse map into regions, each of which attention treats as one object."""

import numpy as np

from saliency_ros.base.jit import kernel

MAX_REGIONS = 12
_EXTENT = 0.45  # a region reaches down to this share of its peak
_CORE = 0.5  # its centre is taken over what is above this share
X, Y, PEAK, AREA, FEATURES = range(5)  # the columns of measure()'s result


@kernel
def label(heights: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """Number the hills from 0, highest first; -1 is the ground between them.

    A hill grows from an eligible local maximum. One that runs into a higher hill is its
    shoulder, and takes its number.
    """
    rows, columns = heights.shape
    labels = np.full((rows, columns), -1, np.int32)
    cells, flat = labels.reshape(-1), heights.reshape(-1)
    peaks, queue = np.empty(len(cells), np.int64), np.empty(len(cells), np.int64)
    waiting = 0
    for y in range(rows):
        for x in range(columns):
            here = heights[y, x]
            if (
                eligible[y, x]
                and here >= max(heights[max(y - 1, 0), x], heights[min(y + 1, rows - 1), x])
                and here >= max(heights[y, max(x - 1, 0)], heights[y, min(x + 1, columns - 1)])
            ):
                peaks[waiting] = y * columns + x
                waiting += 1
    count = 0
    while count < MAX_REGIONS:
        peak = -1
        for i in range(waiting):
            if cells[peaks[i]] < 0 and (peak < 0 or flat[peaks[i]] > flat[peak]):
                peak = peaks[i]
        if peak < 0:
            break
        number, done, found = count, 0, 1
        queue[0], cells[peak] = peak, count
        while done < found:
            y, x = divmod(queue[done], columns)
            done += 1
            for dy, dx in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                if not (0 <= y + dy < rows and 0 <= x + dx < columns):
                    continue
                cell = (y + dy) * columns + x + dx
                if cells[cell] >= 0:
                    number = min(number, cells[cell])
                elif flat[cell] >= _EXTENT * flat[peak]:
                    cells[cell], queue[found] = count, cell
                    found += 1
        for i in range(found):
            cells[queue[i]] = number
        count += number == count
    return labels


@kernel
def measure(labels: np.ndarray, priority: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Return a row for each region: its centre, peak and area, and the means of features (H, W, F).

    Centre and means are weighted towards the core. A centre that misses the core, as that of a
    ring does, moves to a strong cell near it.
    """
    rows, columns = labels.shape
    table = np.zeros((labels.max() + 1, FEATURES + features.shape[2]))
    mass, best = np.zeros(len(table)), np.zeros((len(table), 3))
    for y in range(rows):
        for x in range(columns):
            k = labels[y, x]
            if k >= 0:
                table[k, PEAK] = max(table[k, PEAK], priority[y, x])
                table[k, AREA] += 1
    for y in range(rows):
        for x in range(columns):
            k = labels[y, x]
            if k >= 0:
                weight = max(priority[y, x] - _CORE * table[k, PEAK], 1e-12)
                mass[k] += weight
                table[k, X] += weight * x
                table[k, Y] += weight * y
                for f in range(features.shape[2]):
                    table[k, FEATURES + f] += weight * features[y, x, f]
    for k in range(len(table)):
        for column in range(table.shape[1]):
            if column not in (PEAK, AREA):
                table[k, column] /= mass[k]
    for y in range(rows):
        for x in range(columns):
            k = labels[y, x]
            if k >= 0:
                apart = ((x - table[k, X]) ** 2 + (y - table[k, Y]) ** 2) / table[k, AREA]
                score = (priority[y, x] - _CORE * table[k, PEAK]) / (1 + 4 * apart)
                if score > best[k, 2]:
                    best[k, 0], best[k, 1], best[k, 2] = x, y, score
    for k in range(len(table)):
        y, x = int(table[k, Y] + 0.5), int(table[k, X] + 0.5)
        if labels[y, x] != k or priority[y, x] < _CORE * table[k, PEAK]:
            table[k, X], table[k, Y] = best[k, 0], best[k, 1]
    return table
