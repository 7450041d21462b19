"""Decoding depth images."""

import struct
from types import SimpleNamespace

import numpy as np
import pytest
from messages import compressed_depth
from scenes import compressed, packed, raw

from saliency_ros import InputError
from saliency_ros.base.jit import compiled_kernels
from saliency_ros.frames.depth import decode_depth, warm_up_depth

MILLIMETRES = np.array([[0, 258, 1500], [65535, 0, 0]], np.uint16)
METRES = np.array([[np.nan, 0.4, 1.5], [6.0, np.inf, 2.0]], np.float32)


def naive_rvl(data):
    """Return the values, or None where the data do not hold exactly width × height of them."""
    width, height, *words = struct.unpack(f"<{len(data) // 4}I", data)
    nibbles = (int(digit, 16) for word in words for digit in f"{word:08x}")

    def number():
        nibble = next(nibbles)
        return nibble if nibble < 8 else nibble - 8 + 8 * number()

    values, previous = [], 0
    try:
        while len(values) < width * height:
            values += [0] * min(number(), width * height + 1)
            for _ in range(number() if len(values) < width * height else 0):
                coded = number()
                previous += -(coded + 1) // 2 if coded % 2 else coded // 2
                values.append(previous % 65536)
    except StopIteration:
        return None
    return np.reshape(values, (height, width)) if len(values) == width * height else None


@pytest.mark.parametrize(("encoding", "depth"), [("16UC1", MILLIMETRES), ("32FC1", METRES)])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("padding", [0, 3])
def test_raw_depth_in_either_byte_order_and_with_padded_rows(encoding, depth, order, padding):
    rows = depth.astype(depth.dtype.newbyteorder(order)).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)))
    decoded = decode_depth(raw(encoding, rows, 3, 2, rows.shape[1], order == ">"))
    assert decoded.dtype == depth.dtype
    np.testing.assert_array_equal(decoded, depth)


@pytest.mark.parametrize("codec", ["png", "rvl", ""])
def test_compressed_depth(codec):
    assert (decode_depth(compressed_depth(MILLIMETRES, codec)) == MILLIMETRES).all()
    metres = decode_depth(compressed_depth(METRES, codec))
    assert metres.dtype == np.float32
    np.testing.assert_allclose(metres, np.where(METRES < 10, METRES, np.nan), atol=0.004)


def test_a_plain_16_bit_png_is_millimetres():
    assert (decode_depth(compressed("16UC1; png compressed ", MILLIMETRES)) == MILLIMETRES).all()


def test_rvl_equals_its_slow_twin_on_sound_and_damaged_data_and_compiles_once():
    warm_up_depth()
    random, kernels, refused = np.random.RandomState(0), compiled_kernels(), 0
    for _ in range(300):
        depth = random.randint(0, 2 ** random.randint(1, 17), random.randint(1, 14, 2), np.uint16)
        depth[random.rand(*depth.shape) < random.choice([0, 0.3, 0.9, 1])] = 0
        message = compressed_depth(depth, "rvl")
        assert (decode_depth(message) == depth).all()
        message.data = bytearray(message.data)
        message.data[random.randint(20, len(message.data))] = random.randint(256)
        expected = naive_rvl(message.data[12:])
        if expected is None:
            refused += 1
            with pytest.raises(InputError, match="damaged"):
                decode_depth(message)
        else:
            assert (decode_depth(message) == expected).all()
    assert 50 < refused < 250 and compiled_kernels() == kernels


def altered(message, data):
    return SimpleNamespace(format=message.format, data=data(message.data))


RVL, PNG = compressed_depth(MILLIMETRES, "rvl"), compressed_depth(METRES)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (packed("bgr8", np.zeros((2, 2, 3), np.uint8)), "'bgr8' is not depth"),
        (compressed("jpeg", np.zeros((2, 2), np.uint8)), "'jpeg' is not depth"),
        (compressed("16UC1; png", np.zeros((2, 2), np.uint8)), "16 bits"),
        (raw("32FC1", [0] * 15, 2, 2, 8), "15 bytes"),
        (raw("16UC1", [], 0, 0, 0), "empty"),
        (altered(PNG, lambda data: b""), "empty"),
        (altered(PNG, lambda data: bytes(12) + data[12:]), "quantisation"),
        (altered(RVL, lambda data: data[:15]), "cut short"),
        (altered(RVL, lambda data: data[:-3]), "cut short"),
        (altered(RVL, lambda data: data[:20] + b"\xff" * 40), "damaged"),
        (altered(RVL, lambda data: data[:12] + b"\xff" * 8 + data[20:]), "limit"),
    ],
)
def test_refusals_name_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_depth(message)


def test_a_real_robots_compressed_depth_equals_its_raw_depth(data):
    reader = pytest.importorskip("rosbags.highlevel").AnyReader
    found = {}
    for name in ("raw", "compressedDepth"):
        with reader([data / "bags" / f"spot_{name}.bag"]) as bag:
            for link, _, payload in bag.messages():
                message = bag.deserialize(payload, link.msgtype)
                if "depth" in link.topic and link.msgtype.endswith("Image"):
                    topic = link.topic.removesuffix("/compressedDepth")
                    found.setdefault(topic, []).append(decode_depth(message))
    pairs = [pair for pair in found.values() if len(pair) == 2]
    assert pairs and all(np.array_equal(*pair, equal_nan=True) for pair in pairs)
