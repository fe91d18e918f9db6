"""`eckart compress -o` and `eckart decompress`, checked with Pillow."""

import bisect
import functools
import io
import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from skimage import data

PHOTOGRAPHS = ["astronaut", "brick", "camera", "chelsea", "clock", "coffee", "coins", "moon"]
EXIF_ORIENTATION = 0x0112


def psnr(a, b):
    error = np.mean((np.asarray(a, float) - np.asarray(b, float)) ** 2)
    return 10 * np.log10(np.iinfo(np.asarray(a).dtype).max ** 2 / error) if error else np.inf


def smallest_jpeg(pixels, target):
    """Bytes of the best optimised JPEG that reaches `target`, with or without subsampling."""

    @functools.cache
    def save(quality, subsampling):
        file = io.BytesIO()
        options = {"quality": quality, "subsampling": subsampling, "optimize": True}
        Image.fromarray(pixels).save(file, "JPEG", **options)
        return file.tell(), psnr(pixels, Image.open(file))

    def size(subsampling):
        quality = bisect.bisect_left(range(101), target, 1, key=lambda q: save(q, subsampling)[1])
        return save(quality, subsampling)[0] if quality <= 100 else np.inf

    return min(size(0), size(2))


@pytest.fixture
def round_trip(run_eckart, tmp_path):
    def run(image, target, name="in.png", back="out.png", **options):
        image.save(tmp_path / name, **options)
        run_eckart("compress", name, "--psnr", target, "-o", "out.eck")
        run_eckart("decompress", "out.eck", "-o", back)
        return Image.open(tmp_path / back)

    return run


@pytest.fixture
def cat():
    return Image.fromarray(data.chelsea()[60:133, 120:221])


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_at_36_db_a_photograph_is_no_larger_than_jpeg(round_trip, tmp_path, name):
    pixels = getattr(data, name)()
    assert 36 <= psnr(pixels, round_trip(Image.fromarray(pixels), 36)) < 36.3
    assert (tmp_path / "out.eck").stat().st_size <= smallest_jpeg(pixels, 36)


def test_the_reported_bytes_and_psnr_are_the_real_ones(run_eckart, tmp_path, cat):
    cat.save(tmp_path / "in.png")
    file = json.loads(run_eckart("compress", "in.png", "-o", "a.eck", "--json").stdout)["file"]
    run_eckart("decompress", "a.eck", "-o", "out.png")
    assert file["bytes"] == (tmp_path / "a.eck").stat().st_size
    assert file["psnr"] == pytest.approx(psnr(cat, Image.open(tmp_path / "out.png")), abs=1e-9)
    assert not (tmp_path / "figures").exists()


@pytest.mark.parametrize("kind", ["png", "tif", "webp", "bmp"])
def test_a_high_psnr_is_lossless_through_every_lossless_format(round_trip, cat, kind):
    decoded = round_trip(cat, 150, f"IN.{kind.upper()}", f"out.{kind}", lossless=True)
    np.testing.assert_array_equal(decoded, cat)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.gif", "P"), ("a.png", "P"), ("a.png", "1"), ("a.ppm", "RGB"), ("a.jpg", "CMYK")],
)
def test_other_kinds_of_image_keep_their_colours(round_trip, tmp_path, cat, name, mode):
    decoded = round_trip(cat.convert(mode), 50, name)
    assert psnr(Image.open(tmp_path / name).convert("RGB"), decoded.convert("RGB")) > 45


@pytest.mark.parametrize("mode", ["LA", "RGBA"])
def test_transparency_is_kept_exactly_or_the_output_is_refused(
    round_trip, run_eckart, tmp_path, cat, mode
):
    image = cat.convert(mode)
    image.putalpha(Image.radial_gradient("L").resize(cat.size))
    decoded = round_trip(image, 36)
    assert decoded.mode == mode
    np.testing.assert_array_equal(decoded.getchannel("A"), image.getchannel("A"))
    assert psnr(np.asarray(image)[..., :-1], np.asarray(decoded)[..., :-1]) >= 36
    assert "use .png" in run_eckart("decompress", "out.eck", "-o", "out.jpg", status=1).stderr
    assert not (tmp_path / "out.jpg").exists()


def test_sixteen_bits_are_kept(round_trip):
    noise = np.random.default_rng(0).integers(256, size=(90, 70), dtype=np.uint16)
    pixels = data.camera()[200:290, 200:270].astype(np.uint16) * 256 + noise
    # Eight bits cannot pass 59 dB.
    assert psnr(pixels, round_trip(Image.fromarray(pixels), 80)) >= 80


@pytest.mark.parametrize("name", ["in.jpg", "in.png", "in.webp"])
@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_a_rotated_photograph_comes_back_upright(round_trip, tmp_path, cat, name, orientation):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = orientation
    decoded = round_trip(cat, 45, name, exif=exif)
    assert psnr(ImageOps.exif_transpose(Image.open(tmp_path / name)), decoded) > 40


def test_a_colour_profile_is_kept(round_trip, cat):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    assert round_trip(cat, 36, icc_profile=profile).info["icc_profile"] == profile


def test_a_jpeg_with_a_trailer_is_read(run_eckart, tmp_path, cat):
    (tmp_path / "in.jpg").write_bytes(saved(cat, "JPEG") + b"a motion photo's video" * 9)
    assert "101 wide, 73 high" in run_eckart("compress", "in.jpg", "-o", "out.eck").stdout


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def two_frames(kind):
    return lambda image: saved(image, kind, save_all=True, append_images=[image.rotate(9)])


def promising_too_much(image):
    png = saved(image, "PNG")
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def jpeg_promising_too_much(image):
    size = struct.pack(">HH", image.height, image.width)
    return saved(image, "JPEG").replace(size, struct.pack(">HH", 16_000, 16_000), 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *[(two_frames(kind), "several frames") for kind in ["GIF", "PNG", "TIFF", "WEBP"]],
        (lambda image: saved(image.convert("F"), "TIFF"), "cannot read the image"),
        (lambda image: saved(image, "JPEG")[:-500], "cut short"),
        (lambda image: saved(image, "JPEG", progressive=True)[:-500], "cut short"),
        (lambda image: saved(image, "PNG")[:-500], "cannot read the image"),
        (jpeg_promising_too_much, "promises more"),
        (promising_too_much, "past the limit"),
        (lambda image: b"a,b\n1,2\n", "not a PNG"),
        (lambda image: b"", "not a PNG"),
    ],
)
def test_what_cannot_be_kept_is_refused(run_eckart, tmp_path, cat, content, cause):
    (tmp_path / "in").write_bytes(content(cat))
    (tmp_path / "out.eck").write_text("old")
    assert cause in run_eckart("compress", "in", "-o", "out.eck", status=1).stderr
    assert (tmp_path / "out.eck").read_text() == "old"


def test_the_original_is_never_replaced(run_eckart, tmp_path, cat):
    (tmp_path / "cat").write_bytes(saved(cat, "PNG"))
    assert "image to compress" in run_eckart("compress", "cat", "-o", "./cat", status=2).stderr
    assert (tmp_path / "cat").read_bytes() == saved(cat, "PNG")


def test_a_damaged_file_leaves_the_old_output(round_trip, run_eckart, tmp_path, cat):
    round_trip(cat, 30).close()
    before = (tmp_path / "out.png").read_bytes()
    (tmp_path / "out.eck").write_bytes((tmp_path / "out.eck").read_bytes()[:-9])
    assert "checksum" in run_eckart("decompress", "out.eck", "-o", "out.png", status=1).stderr
    assert "not an .eck" in run_eckart("decompress", "in.png", "-o", "out.png", status=1).stderr
    assert (tmp_path / "out.png").read_bytes() == before


def test_bmp_is_refused_for_grey_with_transparency(round_trip, cat):
    with pytest.raises(AssertionError, match="cannot hold the image"):
        round_trip(cat.convert("LA"), 30, "in.png", "out.bmp")
