"""`eckart compress` as a study of ranks, checked against NumPy's SVD."""

import json

import numpy as np
import pytest
from PIL import Image
from skimage import data


@pytest.fixture
def study(run_eckart, tmp_path):
    def run(pixels, *options):
        Image.fromarray(pixels).save(tmp_path / "in.png", compress_level=1)
        return json.loads(run_eckart("compress", "in.png", "--json", *options).stdout)

    return run


def assert_matches_numpy(result, pixels):
    matrix = pixels.reshape(len(pixels), -1) / 255
    squares = np.linalg.svd(matrix, compute_uv=False) ** 2
    discarded = np.cumsum(squares[::-1])[::-1]
    for row in result["ranks"]:
        error = discarded[row["rank"]]
        assert row["stored"] == row["rank"] * (sum(matrix.shape) + 1)
        assert row["relative_error"] == pytest.approx(np.sqrt(error / discarded[0]), rel=1e-8)
        assert row["predicted_error"] == pytest.approx(row["relative_error"], rel=1e-8)
        assert row["psnr"] == pytest.approx(10 * np.log10(matrix.size / error))
    allowed = matrix.size * 10 ** (-result["target_psnr"] / 10)
    assert result["rank_for_psnr"] == np.argmax(discarded <= allowed)
    expected = [np.argmax(discarded <= (1 - share) * discarded[0]) for share in result["energy"]]
    assert result["ranks_for_energy"] == expected


def test_the_default_run_prints_five_ranks_and_saves_two_figures(run_eckart, tmp_path):
    text = run_eckart("compress").stdout
    rows = [line.split() for line in text.splitlines() if line.endswith(" dB")]
    assert [int(row[1]) for row in rows] == [449, 2245, 4490, 8980, 22450]
    assert all(row[4] == row[5] for row in rows), "measured and predicted errors agree"
    assert "The leading 10 triplets agree" in text
    assert "Break-even rank: 109" in text
    for name in ["panels", "spectrum"]:
        assert np.std(Image.open(tmp_path / f"figures/compression-{name}.png").convert("L")) > 10


def test_the_camera_photograph(study):
    result = study(data.camera())
    assert round(100 * result["ranks"][-1]["stored_fraction"], 2) == 19.55
    assert round(result["ranks"][-1]["psnr"], 2) == 28.63
    assert result["rank_for_psnr"] == 65
    assert result["ranks_for_energy"][0] == 21
    assert result["break_even_rank"] == 255
    assert result["check"]["triplets"] == 10
    assert_matches_numpy(result, data.camera())


def test_colour_with_every_option(study, tmp_path):
    options = "--ranks 3 40 --panels 7 --energy 0.9 0.9995 --psnr 33 --figures a/b"
    result = study(data.chelsea(), *options.split())
    assert [row["rank"] for row in result["ranks"]] == [3, 40]
    assert_matches_numpy(result, data.chelsea())
    panels = np.asarray(Image.open(tmp_path / "a/b/compression-panels.png"))
    assert panels[250:300, -300:-250, 0].mean() > panels[250:300, -300:-250, 2].mean() + 20


@pytest.mark.parametrize("options", [["--energy", "0.99"], ["--psnr", "42"]])
def test_a_large_image_computes_only_the_triplets_it_needs(study, options):
    pixels = data.retina()[..., 1]
    result = study(pixels, *options)
    needed = max(50, result["rank_for_psnr"], *result["ranks_for_energy"])
    assert result["triplets_computed"] == needed < 200
    assert_matches_numpy(result, pixels)


def nearly_tied():
    y, x = np.mgrid[:300, :300]
    return (127.5 + 127 * np.sin((x + y) * np.pi / 10 + 1e-6 * x * y)).astype(np.uint8)


@pytest.mark.parametrize(
    ("pixels", "rank"),
    [
        (np.zeros((40, 60), np.uint8), 1),
        (np.zeros((700, 700), np.uint8), 1),
        (np.full((700, 900, 3), 200, np.uint8), 1),
        (np.full((1, 1), 7, np.uint8), 1),
        (np.arange(200, dtype=np.uint8)[None], 1),
        (np.kron(np.eye(2, dtype=np.uint8), np.full((30, 30), 255, np.uint8)), 2),
        (255 * np.eye(30, dtype=np.uint8), 30),
        (nearly_tied(), 3),
    ],
    ids=["black", "large black", "large flat", "pixel", "row", "blocks", "identity", "near tie"],
)
def test_low_rank_and_tied_values_are_no_disagreement(study, pixels, rank):
    result = study(pixels, "--psnr", "31")
    assert result["rank_for_psnr"] == rank
    for row in result["ranks"]:
        assert row["relative_error"] == pytest.approx(row["predicted_error"], abs=1e-9)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--ranks 193", 1, "above 192"),
        ("--ranks 0", 2, "from 1"),
        ("--energy 99", 2, "at most 1"),
        ("--psnr nan", 2, "above 0"),
        ("-o photo.png", 2, "not name an .eck file"),
        ("-o absent/a.eck", 1, "absent/a.eck"),
        ("absent.png", 1, "absent.png"),
    ],
)
def test_mistakes_are_named_and_write_nothing(run_eckart, tmp_path, options, status, cause):
    assert cause in run_eckart("compress", *options.split(), status=status).stderr
    assert not any(tmp_path.iterdir())
