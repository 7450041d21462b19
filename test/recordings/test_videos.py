"""Video files, and video in bags."""

import os
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from recording_files import Messages, numbered, numbers, read, spoil, stamps, write_video
from scenes import discs

from saliency_ros import InputError
from saliency_ros.base.resize import resized

FRAMES, ALL = numbered(40, sigma=6), list(range(40))
SLOWING = [40 * n if n < 20 else 200 * n - 3200 for n in ALL]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("camcorder.MTS", {"container": "mpegts"}),
        ("take #1 at 100%d: no suffix", {"container": "mp4"}),
        ("video.jpg", {"container": "matroska"}),
        ("b-frames.avi", {}),
        ("slowing.webm", {"codec": "libvpx", "times": SLOWING}),
        ("slowing.mkv", {"times": SLOWING}),
        ("longer audio.mkv", {"audio": 4}),
        ("longer audio.mp4", {"audio": 4}),
    ],
)
def test_whole_videos_read_at_their_own_times_without_a_word(tmp_path, name, options):
    frames, problems = read(write_video(tmp_path / name, FRAMES, **options))
    assert (numbers(frames), problems) == (ALL, "")
    times = options.get("times", [40 * n for n in ALL])
    assert [frame.stamp / 1e6 for frame in frames] == pytest.approx(times, abs=1)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_in_the_order_of_decoding_go_to_the_frames_as_they_are_shown(tmp_path, name):
    with av.open(
        str(write_video(tmp_path / "sound.mp4", [discs((4 * n, 99)) for n in ALL]))
    ) as sound:
        packets = [packet for packet in sound.demux() if packet.size]
        times = [packet.pts for packet in packets]
        assert times != sorted(times)
        with av.open(str(tmp_path / name), "w") as file:
            stream = file.add_stream_from_template(sound.streams.video[0])
            for packet, time in zip(packets, sorted(times), strict=True):
                packet.stream, packet.pts, packet.dts = stream, time, time
                file.mux(packet)
    frames, problems = read(tmp_path / name)
    shown, _ = read(tmp_path / "sound.mp4")
    assert np.array_equal([f.bgr for f in frames], [f.bgr for f in shown]) and not problems
    assert [frame.stamp / 1e6 for frame in frames] == pytest.approx([40 * n for n in ALL], abs=1)


def test_a_title_that_is_not_utf_8_is_no_obstacle(tmp_path):
    path = write_video(tmp_path / "a.mkv", FRAMES, write_crc32="0")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    frames, problems = read(path)
    assert (numbers(frames), problems) == (ALL, "")


def test_two_recordings_that_were_joined_keep_their_own_times(tmp_path):
    once = write_video(tmp_path / "a.ts", FRAMES).read_bytes()
    (tmp_path / "a.ts").write_bytes(2 * once)
    times = [frame.stamp / 1e6 for frame in read(tmp_path / "a.ts")[0]]
    assert times == pytest.approx(2 * [40 * n for n in ALL], abs=1)


def test_a_trimmed_mp4_starts_at_its_cut_without_a_word(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES, times=[40 * (n - 7) for n in ALL])
    frames, problems = read(path)
    assert (numbers(frames), problems) == (ALL[7:], "")


@pytest.mark.parametrize(("codec", "container"), [("gif", "gif"), ("mjpeg", "mjpeg")])
def test_an_animation_or_a_stream_of_jpegs_is_a_video(tmp_path, codec, container):
    path = write_video(tmp_path / "capture", FRAMES[:5], codec, container=container)
    assert [frame.stamp for frame in read(path, fps=10)[0]] == [n * 10**8 for n in range(5)]


def test_a_phones_video_is_turned_upright(tmp_path):
    marked = np.zeros((48, 64, 3), np.uint8)
    marked[:16, :16] = 255
    data = write_video(tmp_path / "a.mp4", [marked] * 3).read_bytes()
    matrix = data.index(b"tkhd") + 44
    clockwise = struct.pack(">5i", 0, 65536, 0, -65536, 0)
    (tmp_path / "a.mp4").write_bytes(data[:matrix] + clockwise + data[matrix + 20 :])
    bgr = read(tmp_path / "a.mp4")[0][0].bgr
    assert bgr.shape == (64, 48, 3) and bgr[8, 40, 0] > 200


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("aspect", [Fraction(4, 3), Fraction(3, 4), Fraction(2)])
def test_pixels_that_are_not_square_are_made_so(tmp_path, name, aspect):
    shown = discs((200, 60, (255, 255, 255)), background=np.zeros((240, 320, 3), "u1"), radius=40)
    stored = resized(shown, (240, int(320 / aspect) // 2 * 2))
    frames, problems = read(write_video(tmp_path / name, [stored] * 3, pixel_aspect=aspect))
    disc = np.argwhere(frames[0].bgr[..., 1] > 128)
    assert frames[0].bgr.shape[:2] == pytest.approx((240, 320), abs=1) and not problems
    assert disc.mean(0) == pytest.approx((60, 200), abs=1)
    assert np.ptp(disc, axis=0) == pytest.approx((80, 80), abs=3)


def test_a_lossless_thermal_video_keeps_its_16_bits(tmp_path):
    pixels = np.full((48, 64), 29500, np.uint16)
    pixels[10:20, 10:20] += 200
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        stream = file.add_stream("ffv1", rate=9)
        stream.width, stream.height, stream.pix_fmt = 64, 48, "gray16le"
        file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "gray16le")) + stream.encode())
    assert np.ptp(read(tmp_path / "a.mkv")[0][0].bgr) > 80


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_damage_and_cuts_are_named_and_the_rest_is_read(tmp_path, name):
    path = write_video(tmp_path / name, FRAMES, "mjpeg", movflags="faststart")
    spoil(path, 0.3, 0.5)
    frames, problems = read(path)
    assert 20 < len(frames) < 40 and numbers(frames)[-1] == 39 and "damaged" in problems
    write_video(path, FRAMES, "mjpeg", movflags="faststart")
    os.truncate(path, path.stat().st_size * 2 // 3)
    frames, problems = read(path)
    assert numbers(frames)[:20] == ALL[:20] and "cut short" in problems


@pytest.mark.parametrize("name", ["notes.txt", "a.mp4", "data"])
def test_text_is_no_video(tmp_path, name):
    (tmp_path / name).write_text("Some notes on the recording.\n" * 500)
    with pytest.raises(InputError, match="not a bag, photo or video"):
        read(tmp_path / name)


MAKE = Messages(
    definitions={
        "foxglove_msgs/msg/CompressedVideo": "builtin_interfaces/Time timestamp, "
        "string frame_id, uint8[] data, string format",
        "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "std_msgs/Header header, int32 width, "
        "int32 height, string encoding, uint64 pts, uint8 flags, bool is_bigendian, uint8[] data",
    }
)


def packets(codec):
    """Return (stamp, data) in the order of decoding, which B-frames make another."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.pix_fmt = 64, 48, "yuv420p"
    encoder.time_base = Fraction(1, 24)
    encoder.options = {"g": "10", "crf": "12", "x265-params": "log-level=none:open-gop=0"}
    encoded = []
    for n, bgr in enumerate(FRAMES[:20]):
        frame = av.VideoFrame.from_ndarray(bgr, format="bgr24")
        frame.pts = n
        encoded += encoder.encode(frame)
    return [(stamps(20)[packet.pts], bytes(packet)) for packet in encoded + encoder.encode()]


def packet_message(kind, described, stamp, data):
    if kind == "CompressedImage":
        return MAKE.compressed(stamp, described, data)
    data = np.frombuffer(data, np.uint8)
    if kind == "CompressedVideo":
        return MAKE.new(f"foxglove_msgs/{kind}", MAKE.time(stamp), "eye", data, described)
    fields = (MAKE.header(stamp), 64, 48, described, 0, 0, False, data)
    return MAKE.new(f"ffmpeg_image_transport_msgs/{kind}", *fields)


def video_bag(path, sent, kind="CompressedImage", described="h264", definitions=True):
    records = [("/cam/camera_info", 1, MAKE.info(1, (48, 64), 70))]
    for n, (stamp, data) in enumerate(sent):
        message = packet_message(kind, described, stamp, data)
        records.append(("/cam/image/ffmpeg", stamps(n + 1)[n], message))
    return MAKE.write(path, records) if definitions else MAKE.write_as_humble(path, records)


@pytest.mark.parametrize(
    ("codec", "kind", "described"),
    [
        ("libx264", "CompressedImage", "H.264"),
        ("libx264", "CompressedVideo", "h264"),
        ("libx264", "FFMPEGPacket", "libx264"),
        ("libx265", "CompressedVideo", "h265"),
        ("libx265", "FFMPEGPacket", "hevc;yuv420p;bgr8;bgr8"),
        ("libvpx-vp9", "CompressedVideo", "vp9"),
    ],
)
def test_video_in_a_bag_gives_each_frame_its_own_stamp(tmp_path, codec, kind, described):
    sent = packets(codec)
    for definitions in (True, False):
        bag = video_bag(tmp_path / f"{definitions}", sent, kind, described, definitions)
        frames, problems = read(bag, topic="/cam/image")
        assert (numbers(frames), problems) == (ALL[:20], "")
        assert [frame.stamp for frame in frames] == stamps(20)
        assert (frames[0].frame_id, frames[0].camera.intrinsics[0]) == ("eye", 70)


def test_video_that_starts_between_key_frames_says_what_it_lost(tmp_path):
    frames, problems = read(video_bag(tmp_path / "bag", packets("libx264")[3:]))
    assert numbers(frames)[-10:] == ALL[10:20]
    assert f"{17 - len(frames)} of 17 video packets gave no frame" in problems


def test_parameter_sets_in_a_message_of_their_own_are_no_loss(tmp_path):
    (stamp, first), *rest = packets("libx264")
    cut = first.index(b"\0\0\1\x65")
    sent = [(stamp, first[:cut]), (stamp, first[cut:]), *rest]
    frames, problems = read(video_bag(tmp_path / "bag", sent))
    assert (numbers(frames), problems) == (ALL[:20], "")
