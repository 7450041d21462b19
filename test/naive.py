"""Slow, obvious versions of the kernels."""

import cv2
import numpy as np


def lab(bgr):
    return cv2.cvtColor(bgr.astype(np.float32) / 255, cv2.COLOR_BGR2Lab).transpose(2, 0, 1)


def blurred(bgr):
    return cv2.GaussianBlur(bgr, (3, 3), 0, borderType=cv2.BORDER_REPLICATE)


def reduced_frame(bgr, height, width):
    """The rounded mean of 4×4 pixels that are spread evenly over each cell."""
    out = np.zeros((height, width, 3))
    for y, x, i, j in np.ndindex(height, width, 4, 4):
        row = (8 * y + 2 * i + 1) * bgr.shape[0] // (8 * height)
        column = (8 * x + 2 * j + 1) * bgr.shape[1] // (8 * width)
        out[y, x] += bgr[row, column] / 16
    return np.floor(out + 0.5)


def rcs_at(bgr, rows, columns):
    """S(q) = Σp |I(p) - I(q)| / ‖p - q‖ over every pixel p, with the norm over the channels."""
    planes, sums = lab(blurred(bgr)), []
    ys, xs = np.indices(bgr.shape[:2], np.float32)
    for y, x in zip(rows, columns, strict=True):
        distance = np.hypot(ys - np.float32(y), xs - np.float32(x))
        distance[y, x] = np.inf
        differences = np.abs(planes - planes[:, y, x, None, None])
        sums.append(np.linalg.norm((differences / distance).sum((1, 2))))
    return np.array(sums)


def sampled(channel, receptors, draws, seed, weighted):
    (height, width), sums, counter = channel.shape, np.zeros(channel.shape), seed << 32
    for receptor in receptors:
        p = divmod(int(receptor), width)
        for _ in range(draws):
            counter += 1
            bits = counter * 0x9E3779B97F4A7C15 % 2**64
            bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
            bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
            high, low = divmod(bits ^ bits >> 31, 2**32)
            q = (high * height // 2**32, low * width // 2**32)
            if q != p:
                distance = np.hypot(p[0] - q[0], p[1] - q[1]) if weighted else 1
                sums[q] += abs(channel[p] - channel[q]) / distance
    return sums


def local_saliency(channel, rings, points, bins, radius, flat):
    """Eq. 1 to 6 of the LGOH paper, with the whole descriptor built."""
    dx = np.diff(channel, axis=1, append=channel[:, -1:])
    dy = np.diff(channel, axis=0, append=channel[-1:])
    angles = 2 * np.pi * np.arange(bins) / bins
    maps = [np.maximum(np.cos(a) * dx + np.sin(a) * dy, 0) for a in angles]
    ys, xs = np.indices(channel.shape)
    descriptor = np.zeros((rings, points, bins, *channel.shape))
    for n in range(rings):
        r = radius * (n + 1) / rings
        smooth = np.array([cv2.GaussianBlur(one.astype(float), (0, 0), r / 2) for one in maps])
        histograms = smooth / (np.linalg.norm(smooth, axis=0) + flat)
        for m in range(points):
            angle = 2 * np.pi * m / points
            y = np.clip(ys + round(r * np.sin(angle)), 0, channel.shape[0] - 1)
            x = np.clip(xs + round(r * np.cos(angle)), 0, channel.shape[1] - 1)
            descriptor[n, m] = histograms[:, y, x]
    p = descriptor.sum((1, 2), keepdims=True) / descriptor.sum((0, 1, 2)) / points
    mean = (descriptor * p).sum((0, 1))
    return ((descriptor - mean) ** 2 * p).sum((0, 1)).mean(0)


def slic_round(planes, labels, reach, stiffness):
    features = np.concatenate([planes, np.indices(labels.shape)]).astype(float)
    centres = np.array([features[:, labels == k].mean(1) for k in range(labels.max() + 1)])
    apart = features[None] - centres[:, :, None, None]
    cost = (apart[:, :3] ** 2).sum(1) + stiffness * (apart[:, 3:] ** 2).sum(1)
    cost[(np.abs(apart[:, 3:]) > reach).any(1)] = np.inf
    return cost.argmin(0)


def upsample(values, colours, guide, sigma, reach):
    (_, rows, columns), (_, height, width) = values.shape, guide.shape
    out = np.zeros((len(values), height, width))
    for y, x in np.ndindex(height, width):
        at = ((y + 0.5) * rows / height - 0.5, (x + 0.5) * columns / width - 0.5)
        total = 0
        for i, j in np.ndindex(rows + 2 * reach, columns + 2 * reach):
            offsets = np.abs(np.subtract((i - reach, j - reach), at))
            cell = (
                slice(None),
                np.clip(i - reach, 0, rows - 1),
                np.clip(j - reach, 0, columns - 1),
            )
            unlike = ((guide[:, y, x] - colours[cell]) ** 2).sum() / sigma**2
            weight = np.maximum(1 - offsets / reach, 0).prod() / (1 + unlike) ** 2
            out[:, y, x] += weight * values[cell]
            total += weight
        out[:, y, x] /= total
    return out


def barrier(plane):
    """Exact: try every range of values, and see what it connects to the border."""
    best, levels = np.full(plane.shape, np.inf), np.unique(plane)
    border = np.pad(np.zeros(np.subtract(plane.shape, 2), bool), 1, constant_values=True)
    for low in levels:
        for high in levels[levels >= low]:
            inside = (plane >= low) & (plane <= high)
            parts = cv2.connectedComponents(inside.astype(np.uint8), connectivity=4)[1]
            reached = inside & np.isin(parts, parts[border & inside])
            best[reached] = np.minimum(best[reached], high - low)
    return best


def smooth(labels, links, values):
    touching = np.zeros(links.shape, bool)
    touching[labels[1:], labels[:-1]] = touching[labels[:, 1:], labels[:, :-1]] = True
    weights = links * (touching | touching.T)
    return np.linalg.solve(np.eye(len(values)) + np.diag(weights.sum(1)) - weights, values)


def label(heights, eligible, extent, most):
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    peaks = np.argwhere(eligible & (heights >= cv2.dilate(heights, cross)))
    labels = np.full(heights.shape, -1)
    for peak in sorted(map(tuple, peaks), key=lambda peak: -heights[peak]):
        if labels[peak] < 0 and labels.max() + 1 < most:
            free = (heights >= extent * heights[peak]) & (labels < 0)
            parts = cv2.connectedComponents(free.astype(np.uint8), connectivity=4)[1]
            hill = parts == parts[peak]
            touched = labels[(cv2.dilate(hill.astype(np.uint8), cross) > 0) & (labels >= 0)]
            labels[hill] = touched.min() if len(touched) else labels.max() + 1
    return labels


def movement(start, end, nearness):
    """Solve end - start = g × (start + end) + nearness · (t across the ray) for (g, t)."""
    rows = [
        np.c_[np.cross(np.eye(3), s).T, near * (np.eye(3) - np.outer(s, s) / (s @ s))]
        for s, near in zip(start + end, nearness, strict=True)
    ]
    return np.linalg.lstsq(np.vstack(rows), (end - start).ravel(), rcond=None)[0]


def object_depth(inverse, pixel, radius):
    padded, (x, y), seen = np.pad(inverse, 64), np.rint(pixel).astype(int) + 64, []
    widest = max(int(0.8 * radius), 1)
    for reach in sorted({min(reach, widest) for reach in (1, 2, 4, 8, 16)}):
        if len(seen) < 3:
            steps = range(-reach, reach + 1, -(-reach // 5))
            disc = [(i, j) for i in steps for j in steps if i * i + j * j <= reach**2]
            read = [(i, j) for i, j in disc if padded[y + i, x + j] > 0]
            seen = sorted((padded[y + i, x + j] for i, j in read), reverse=True)
            if read and reach > max(radius / 2, 1) and np.hypot(*np.mean(read, 0)) > reach / 2:
                seen = []
    return seen[int(0.35 * len(seen))] if seen else 0


def parallax_miss(flow, line, least, most, doubt, patch):
    """Try every nearness, by plain distance and by what the slopes of a 5×5 patch can show."""
    slopes = np.dstack(np.gradient(patch.astype(float))[::-1])[1:-1, 1:-1].reshape(-1, 2)
    shown = slopes / np.linalg.norm(slopes, 2)
    k = np.linspace(least - 1, most - 1, 4001)
    gaps, slack = flow - np.outer(k, line), np.maximum(k, 1) * doubt
    plain = (np.linalg.norm(gaps, axis=1) - slack).min()
    across = (np.linalg.norm(gaps @ shown.T, axis=1) - slack).min()
    return max(min(plain, 3 * across), 0)


def foreignness(colours, backdrop, radius, familiar, least):
    found = np.zeros(colours.shape[:2])
    for y, x in np.ndindex(found.shape):
        nearby = backdrop[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
        known = np.vstack([nearby.reshape(-1, 3), familiar])
        found[y, x] = np.linalg.norm(known - colours[y, x], axis=1).min()
    return found * (found >= least)
