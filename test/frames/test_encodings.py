import struct
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from scenes import clutter, compressed, discs, near, packed, play, raw, zstd

from saliency_ros import InputError
from saliency_ros.frames.encodings import decode, decode_pixels

BGR = clutter((24, 32), depth=90)
GREY = cv2.cvtColor(BGR, cv2.COLOR_BGR2GRAY)
AS_BGR = cv2.cvtColor(GREY, cv2.COLOR_GRAY2BGR)
LAYOUTS = {
    "bgr": BGR,
    "rgb": BGR[..., ::-1],
    "bgra": np.dstack([BGR, GREY]),
    "rgba": np.dstack([BGR[..., ::-1], GREY]),
    "mono": GREY,
}


def mosaic(pattern):
    tile = [{"r": 200, "g": 100, "b": 30}[letter] for letter in pattern]
    return np.tile(np.array(tile, np.uint8).reshape(2, 2), (4, 4))


@pytest.mark.parametrize("name", LAYOUTS)
def test_colour_orders_in_8_and_16_bits(name):
    expected = AS_BGR if name == "mono" else BGR
    assert (decode(packed(f"{name}8", LAYOUTS[name])) == expected).all()
    assert (decode(packed(f"{name}16", LAYOUTS[name].astype(np.uint16) * 257)) == expected).all()


def test_generic_types():
    for encoding, name in (("8UC1", "mono8"), ("8UC3", "bgr8"), ("8UC4", "bgra8")):
        array = LAYOUTS[name[:-1]]
        assert (decode(packed(encoding, array)) == decode(packed(name, array))).all()


def test_padded_rows():
    rows = np.pad(BGR[:2, :5, ::-1].reshape(2, 15), ((0, 0), (0, 1)))
    assert (decode(raw("rgb8", rows, 5, 2, 16)) == BGR[:2, :5]).all()


def test_byte_order_with_an_odd_step():
    big = decode(raw("mono16", [1, 2, 3, 255, 9], 2, 1, 5, big_endian=True))
    assert (big == decode(packed("mono16", np.array([[258, 1023]], "<u2")))).all()
    assert big[0, :, 0].tolist() == [64, 255]


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer(pattern):
    for message in (
        packed(f"bayer_{pattern}8", mosaic(pattern)),
        packed(f"bayer_{pattern}16", mosaic(pattern).astype(np.uint16) * 257),
        compressed(f"bayer_{pattern}8; png compressed ", mosaic(pattern)),
    ):
        assert (decode(message) == (30, 100, 200)).all()


@pytest.mark.parametrize(
    ("encoding", "data", "step"),
    [
        ("yuv422", [90, 81, 240, 81] * 2, 4),
        ("uyvy", [90, 81, 240, 81, 0] * 2, 5),
        ("yuv422_yuy2", [81, 90, 81, 240] * 2, 4),
        ("yuyv", [81, 90, 81, 240] * 2, 4),
        ("nv12", [81, 81, 81, 81, 90, 240], 2),
        ("nv21", [81, 81, 0, 81, 81, 0, 240, 90, 0], 3),
        ("nv24", [81] * 4 + [90, 240] * 4, 2),
        ("nv24", [81, 81, 0] * 2 + [90, 240, 90, 240, 0, 0] * 2, 3),
    ],
)
def test_yuv(encoding, data, step):
    assert decode(raw(encoding, data, 2, 2, step)).tolist() == [[[0, 0, 254]] * 2] * 2


@pytest.mark.parametrize("gain", [1, 4, 16, 257])
def test_any_bit_depth_gives_one_fixation_despite_a_hot_pixel(gain):
    grey = discs((200, 90))[..., 1].astype(np.uint16) * gain
    grey[0, 0] = 65535
    assert near(play([decode_pixels(packed("16UC1", grey))])[0].fixation, (200, 90), 2)


@pytest.mark.parametrize("described", ["rgb8; jpeg compressed bgr8", "jpeg", "jpg", "png", ""])
def test_compressed_formats_decode_as_bgr(described):
    assert (decode(compressed(described, BGR)) == BGR).all()
    assert np.abs(decode(compressed(described, BGR, ".jpg")).astype(int) - BGR).mean() < 6


def test_compressed_special_cases():
    assert (decode(compressed("rgb8; png compressed rgb8", BGR[..., ::-1])) == BGR).all()
    assert (decode(compressed("yuv422_yuy2; jpeg compressed mono8", GREY)) == AS_BGR).all()


def test_a_mosaic_that_was_made_grey_is_not_demosaiced_again():
    assert (decode(compressed("bayer_rggb8; jpeg compressed mono8", GREY)) == AS_BGR).all()


@pytest.mark.parametrize("name", LAYOUTS)
def test_tiff_keeps_the_cameras_channel_order(name):
    pixels = LAYOUTS[name].copy()
    if name.endswith("a"):
        pixels[..., 3] = 255
    message = compressed(f"{name}8; tiff compressed ", pixels, ".tif")
    assert (decode(message) == (AS_BGR if name == "mono" else BGR)).all()


@pytest.mark.parametrize("step", [0, 3, 32, 96, 128, 8 * 96, 24 * 96])
@pytest.mark.parametrize("padding", [0, 4])
def test_a_wrong_step_yields_to_the_length_of_the_data(step, padding):
    rows = np.pad(BGR.reshape(24, 96), ((0, 0), (0, padding)))
    assert (decode(raw("bgr8", rows, 32, 24, step)) == BGR).all()


def test_a_right_step_holds_with_spare_bytes_or_an_unpadded_last_row():
    assert (decode(raw("mono8", np.vstack([GREY, GREY[:12]]), 32, 24, 32)) == AS_BGR).all()
    rows = np.pad(GREY, ((0, 0), (0, 5))).ravel()[:-5]
    assert (decode(raw("mono8", rows, 32, 24, 37)) == AS_BGR).all()


@pytest.mark.parametrize("library", ["gzip", "zlib"])
def test_the_zstd_transport(library):
    message = zstd(packed("rgb8", BGR[..., ::-1]), pytest.importorskip(library).compress)
    assert (decode(message) == BGR).all()
    for length in (0, 19, 30, len(message.data) // 2):
        with pytest.raises(InputError, match=r"zstd image|data has"):
            decode(SimpleNamespace(format="zstd", data=message.data[:length]))


def png_header(width, height):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0), b"IDAT")
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return SimpleNamespace(format="png", data=b"\x89PNG\r\n\x1a\n" + b"".join(framed))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (packed("32FC1", np.zeros((2, 2), np.float32)), "32FC1"),
        (packed("hsv8", BGR), "hsv8"),
        (raw("bgr8", [], 0, 0, 0), "empty"),
        (raw("bgr8", [0] * 11, 2, 2, 6), "11 bytes"),
        (raw("bgr8", LAYOUTS["bgra"], 32, 24, 32), "step"),
        (raw("yuyv", [0] * 6, 3, 1, 6), "even"),
        (raw("nv12", [0] * 14, 3, 3, 3), "even"),
        (raw("mono8", [], 20000, 20000, 20000), "limit"),
        (png_header(9000, 9000), "limit"),
        (png_header(60000, 60000), "limit"),
        (compressed("16UC1; compressedDepth png", GREY), "compressedDepth"),
        (SimpleNamespace(format="jpeg", data=b""), "empty"),
        (SimpleNamespace(format="h264", data=b"\0\0\0\1" * 9), "h264.*republish"),
        (SimpleNamespace(format="png", data=compressed("", BGR).data[:-200]), "cut short"),
        (
            SimpleNamespace(format="", data=compressed("", clutter(), ".jpg").data[:3000]),
            "cut short",
        ),
    ],
)
def test_refusals_name_the_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decode(message)


@pytest.mark.parametrize(
    "encoding", ["bgr8", "rgb8", "bgra8", "rgba8", "mono8", "bayer_rggb8", "bayer_bggr8"]
)
def test_equal_to_cv_bridge_where_that_is_right(encoding):
    bridge = pytest.importorskip("cv_bridge").CvBridge()
    message = bridge.cv2_to_imgmsg(np.ascontiguousarray(LAYOUTS.get(encoding[:-1], GREY)), encoding)
    assert (decode(message) == bridge.imgmsg_to_cv2(message, "bgr8")).all()
