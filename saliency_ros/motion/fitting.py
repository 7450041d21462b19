"""Fitting the camera's movement to pairs of rays, a before and b after.

With s = a + b, a pure turn gives exactly b - a = g × s, where g is the axis times the tangent of
half the angle. Travel by t adds the part of t across the ray, times the point's nearness 1/range.
"""

import numpy as np

from saliency_ros.base.jit import kernel

_ROUNDS = 6
_PRICE = 0.3  # the variance of a tracked corner, as a share of `noise` squared


@kernel
def best_turn(sums: np.ndarray, steps: np.ndarray, tolerance: float, fit: np.ndarray) -> None:
    """Set fit[:3] to the g, defined by some two pairs, with which most of the others agree."""
    count, least = len(sums), np.inf
    for first in range(count):
        second = (first + 1 + (7 * first + count // 2) % (count - 1)) % count
        x, y, z = sums[first, 0], sums[first, 1], sums[first, 2]
        u, v, w = sums[second, 0], sums[second, 1], sums[second, 2]
        scale = 1 / (x * x + y * y + z * z)
        gx = (y * steps[first, 2] - z * steps[first, 1]) * scale
        gy = (z * steps[first, 0] - x * steps[first, 2]) * scale
        gz = (x * steps[first, 1] - y * steps[first, 0]) * scale
        # The first pair leaves a roll about itself open, which the second settles.
        nx, ny, nz = y * w - z * v, z * u - x * w, x * v - y * u
        roll = (
            nx * (steps[second, 0] - gy * w + gz * v)
            + ny * (steps[second, 1] - gz * u + gx * w)
            + nz * (steps[second, 2] - gx * v + gy * u)
        ) / (nx * nx + ny * ny + nz * nz + 1e-12)
        gx, gy, gz, cost = gx + roll * x, gy + roll * y, gz + roll * z, 0.0
        for i in range(count):
            ex = steps[i, 0] - gy * sums[i, 2] + gz * sums[i, 1]
            ey = steps[i, 1] - gz * sums[i, 0] + gx * sums[i, 2]
            ez = steps[i, 2] - gx * sums[i, 1] + gy * sums[i, 0]
            miss = ex * ex + ey * ey + ez * ez
            cost += miss if miss < tolerance * tolerance else tolerance * tolerance
        if cost < least:
            least, fit[0], fit[1], fit[2] = cost, gx, gy, gz


def refine(
    sums: np.ndarray, steps: np.ndarray, nearness: np.ndarray, noise: float, fit: np.ndarray
) -> np.ndarray:
    """Improve fit = (g, t) in place, and return each pair's miss in radians.

    `nearness` (N, 2) holds what is known of each point's: a mean and a deviation.
    """
    misses = np.empty(len(sums))
    _refine(sums, steps, nearness, noise, fit, misses, np.empty((6, 7)), np.empty((4, 7)))
    return misses


@kernel
def _refine(
    sums: np.ndarray,
    steps: np.ndarray,
    nearness: np.ndarray,
    noise: float,
    fit: np.ndarray,
    misses: np.ndarray,
    normal: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Reweighted Gauss-Newton steps, with each point's nearness eliminated."""
    size, axes = len(fit), sums.shape[1]  # as constants, these would unroll and slow the compiler
    for turn in range(_ROUNDS):
        scale = noise * (1 + 0.5 * (_ROUNDS - 1 - turn))  # outliers are shed gradually
        for j in range(size):
            for k in range(size + 1):
                normal[j, k] = 1e-4 if j == k else 0.0
        for i in range(len(sums)):
            square = sums[i, 0] * sums[i, 0] + sums[i, 1] * sums[i, 1] + sums[i, 2] * sums[i, 2]
            ahead = (sums[i, 0] * fit[3] + sums[i, 1] * fit[4] + sums[i, 2] * fit[5]) / square
            along = length = miss = 0.0
            for j in range(axes):  # a row for each axis: the slopes by g and t, and the residual
                p, q = (j + 1) % 3, (j + 2) % 3
                across = fit[3 + j] - ahead * sums[i, j]
                rows[j, j], rows[j, p], rows[j, q] = 0.0, sums[i, q], -sums[i, p]
                turned = fit[p] * sums[i, q] - fit[q] * sums[i, p]
                rows[j, 6] = steps[i, j] - turned - nearness[i, 0] * across
                along, length = along + across * rows[j, 6], length + across * across
                miss += rows[j, 6] * rows[j, 6]
            variance = nearness[i, 1] * nearness[i, 1]
            slack = variance / (scale * scale + variance * length)
            near = nearness[i, 0] + slack * along
            for k in range(size + 1):  # the fourth row takes back what another nearness explains
                rows[3, k] = 0.0
                for j in range(axes):
                    if 3 <= k < 6:
                        rows[j, k] = near * ((j == k - 3) - sums[i, j] * sums[i, k - 3] / square)
                    rows[3, k] += (fit[3 + j] - ahead * sums[i, j]) * rows[j, k]
            miss = abs(miss - slack * along * along)
            weight = scale * scale / (scale * scale + miss)
            misses[i] = np.sqrt(miss)
            for j in range(size if near else axes):  # a point at infinity says nothing of travel
                for k in range(size + 1):
                    total = rows[0, j] * rows[0, k] + rows[1, j] * rows[1, k]
                    total += rows[2, j] * rows[2, k] - slack * rows[3, j] * rows[3, k]
                    normal[j, k] += weight * weight * total
            for j in range(axes):  # the price of that freedom, or ever more travel would fit better
                price = weight * weight * slack * scale * scale * _PRICE
                normal[3 + j, 3 + j] += price
                normal[3 + j, 6] -= price * (fit[3 + j] - ahead * sums[i, j])
        for j in range(size):  # Gauss-Jordan, which needs no pivoting on a positive matrix
            for i in range(size):
                factor = 0.0 if i == j else normal[i, j] / normal[j, j]
                for k in range(size + 1):
                    normal[i, k] -= factor * normal[j, k]
        for j in range(size):
            fit[j] += normal[j, 6] / normal[j, j]
