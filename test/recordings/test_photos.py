"""Photos as cameras, phones and editors save them."""

import struct
import tracemalloc
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps
from recording_files import read
from scenes import clutter

from saliency_ros import InputError
from saliency_ros.recordings.photos import photos_in, read_photo, read_values

BGR = cv2.GaussianBlur(clutter((48, 64), depth=60), (0, 0), 3)
PICTURE = Image.fromarray(BGR[..., ::-1])


def alike(bgr, expected=BGR):
    return bgr.shape == expected.shape and cv2.absdiff(bgr, expected).mean() < 4


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "RGB"), ("a.png", "RGBA"), ("a.tif", "RGBA"), ("a.tif", "L"), ("a.webp", "RGB")],
)
def test_every_orientation_in_every_format(tmp_path, name, mode, orientation):
    image, exif = PICTURE.convert(mode), Image.Exif()
    exif[0x0112] = orientation
    lossy = {"exif": exif.tobytes(), "quality": 95}
    image.save(tmp_path / name, **{"tiffinfo": dict(exif)} if name == "a.tif" else lossy)
    image.info["exif"] = exif.tobytes()
    shown = np.array(ImageOps.exif_transpose(image.copy()).convert("RGB"))
    assert alike(read_photo(tmp_path / name), shown[..., ::-1])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "TGA", "PCX", "JPEG2000", "HEIF"])
def test_a_photo_is_known_by_its_content(tmp_path, kind):
    if kind == "HEIF":
        pytest.importorskip("pillow_heif").register_heif_opener()
    for name in ("no suffix", "wrong.mp4", "wrong.png"):
        PICTURE.save(tmp_path / name, kind, quality=95)
        assert alike(read(tmp_path / name)[0][0].bgr)
    (tmp_path / "notes.txt").write_text("Taken on Monday")
    assert len(read(tmp_path)[0]) == 3


def png(path, depth, colour_type, row, width, clear):
    header = struct.pack(">IIBBBBB", width, 1, depth, colour_type, 0, 0, 0)
    chunks = (b"IHDR" + header, b"tRNS" + clear, b"IDAT" + zlib.compress(b"\0" + row), b"IEND")
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    return path


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("depth", [1, 2, 4, 8, 16])
def test_a_transparent_level_in_a_png_of_any_depth(tmp_path, depth, channels):
    depth = max(depth, 8) if channels == 3 else depth
    white = 2**depth - 1
    clear = max(white // 3, 1)
    bits = "".join(f"{value:0{depth}b}" * channels for value in [0, clear, white, white] * 2)
    row = int(bits, 2).to_bytes(len(bits) // 8, "big")
    key = struct.pack(">H", clear) * channels
    path = png(tmp_path / "a.png", depth, channels - 1, row, 8, key)
    assert read_photo(path)[0, :3, 0].tolist() == [0, 128, 128 if depth == 1 else 255]
    assert read_values(path)[0, :3].tolist() == [0, 0, 0 if depth == 1 else 255]


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_twelve_bits_of_colour_keep_their_brightness(tmp_path, name):
    cv2.imwrite(str(tmp_path / name), clutter().astype(np.uint16) * 16)
    assert alike(read_photo(tmp_path / name), clutter())


def test_a_sequence_of_16_bit_photos_shares_one_brightness(tmp_path):
    for n, top in enumerate((1000, 1050)):
        cv2.imwrite(str(tmp_path / f"{n}.png"), np.tile(np.uint16([300, top]), (8, 4)))
    first, second = (int(frame.bgr[0, 0, 0]) for frame in read(tmp_path, fps=30)[0])
    assert abs(first - second) <= 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF"])
def test_any_damage_gives_a_photo_or_a_named_refusal(tmp_path, kind):
    path, random, refusals = tmp_path / "a.png", np.random.RandomState(0), 0
    PICTURE.resize((9, 7)).convert("RGB" if kind == "JPEG" else "RGBA").save(path, kind)
    sound = np.fromfile(path, np.uint8)
    for _ in range(40):
        data = sound[: random.choice([len(sound), random.randint(1, len(sound))])].copy()
        data[random.randint(len(data), size=2)] = random.randint(256, size=2)
        data.tofile(path)
        try:
            assert read_photo(path).shape[2] == 3
        except InputError as error:
            refusals += str(path) in str(error)
    assert refusals


def test_transparency_takes_little_more_memory_than_the_photo(tmp_path):
    Image.new("RGBA", (500, 4000), (200, 0, 0, 100)).save(tmp_path / "a.png", compress_level=1)
    read_photo(tmp_path / "a.png")
    tracemalloc.start()
    try:
        bgr = read_photo(tmp_path / "a.png")
        assert tracemalloc.get_traced_memory()[1] < 2 * bgr.nbytes
    finally:
        tracemalloc.stop()
    assert bgr[-1, -1].tolist() == [78, 78, 156]


@pytest.mark.parametrize(
    "stems",
    [
        ["9.966", "10", "10.033", "10.1", "10.133"],
        ["rgb_1.05", "rgb_1.5", "rgb_2.0"],
        ["take2.1", "take2.2", "take2.10"],
        ["2024.1.2", "2024.1.10", "2024.9.1", "2024.10.1"],
        ["frame.2", "Frame.10"],
    ],
)
def test_names_sort_as_counts_or_as_times(tmp_path, stems):
    for stem in stems:
        (tmp_path / f"{stem}.png").touch()
    assert [path.stem for path in photos_in(tmp_path)] == stems
