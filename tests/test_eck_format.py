"""A second decoder, written from docs/eck-format.md, must give the pixels that Eckart gives."""

import math
import struct
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

FIXTURES = Path(__file__).parents[1] / "crates/eckart-io/tests/fixtures"
COLOUR_AXES = [
    [154981283, 154981283, 154981283],
    [189812531, 0, -189812531],
    [109588316, -219176632, 109588316],
]


class Stream:
    def __init__(self, data):
        self.words = iter([*struct.unpack(f"<{len(data) // 4}I", data), 0])
        self.range, self.point = 2**64 - 1, next(self.words) << 32 | next(self.words)
        self.odds = defaultdict(lambda: (32768, 2))

    def decide(self, p=32768):
        scale = self.range >> 16
        yes = self.point // scale < p
        self.point -= 0 if yes else scale * p
        self.range = scale * (p if yes else 65536 - p)
        if self.range < 2**32:
            self.range, self.point = self.range << 32, self.point << 32 | next(self.words)
        return yes

    def learnt(self, *context):
        p, w = self.odds[context]
        yes, w = self.decide(p), min(w + 1, 128)
        self.odds[context] = (p + (65536 - p) // w if yes else p - p // w, w)
        return yes

    def nonzero(self, *model):
        exponent, magnitude = 0, 1
        while exponent < 29 and self.learnt(model, "longer", exponent):
            exponent += 1
        for bit in range(exponent):
            magnitude = 2 * magnitude + (self.decide() if bit else self.learnt(model, exponent))
        return -magnitude if self.decide() else magnitude

    def integer(self, *model):
        return self.nonzero(*model) if self.learnt(model) else 0

    def predicted(self, name, left, above, corner, ahead):
        guess = sorted([left, above, left + above - corner])[1]
        roughness = kind(abs(left - corner) + abs(above - corner) + abs(above - ahead))
        surprise = self.integer(name, roughness)
        return guess + surprise, surprise


def kind(x):
    b = x.bit_length() - 1
    return x if x < 2 else min(15, 2 * b + (x >> (b - 1) & 1))


def rounded(x, shift):
    return (x + (1 << shift - 1)) >> shift


def neighbours(cells, across, blank):
    at = len(cells)
    if at < across:
        return [cells[-1] if cells else blank] * 4
    above, x = at - across, at % across
    left, corner = (at - 1, above - 1) if x else (above, above)
    return [cells[i] for i in (left, above, corner, above + (x + 1 < across))]


def normalised(vector):
    return np.sign(vector) * (abs(vector << 30) // math.isqrt(vector @ vector))


def read_basis(stream):
    angles = np.outer(range(8), range(1, 16, 2)) * np.pi / 16
    cosines = np.rint(2**29 * np.cos(angles)).astype(np.int64)
    cosines[0] = 379625062
    waves = rounded(np.kron(cosines, cosines), 30).astype(object)
    basis, previous = [], [0] * 64
    for _ in range(stream.integer("rank")):
        spectrum = []
        for i in range(64):
            near = [spectrum[i - 1] if i % 8 else 0, spectrum[i - 8] if i >= 8 else 0, previous[i]]
            spectrum.append(stream.integer("spectrum", kind(sum(map(abs, near)))))
        vector = normalised(np.array(spectrum, dtype=object) @ waves)
        for other in basis:
            vector = vector - ((vector @ other) * other >> 60)
        basis.append(normalised(vector))
        previous = spectrum
    return np.array(basis, dtype=object).reshape(-1, 64)


def last(levels):
    return max((j for j, level in enumerate(levels) if level), default=0)


def read_levels(stream, models, rank, around, earlier):
    levels = [0] * rank
    levels[0], surprise = stream.predicted(("first", models), *(tile[0] for tile in around))
    activity = 4 * min(abs(surprise), 8) + min(earlier, 16)
    for j in range(1, rank):
        if j == 1 or levels[j - 1]:
            longer = sum(last(tile) >= j for tile in around)
            if not stream.learnt("more", models, j.bit_length(), longer, kind(activity // 4)):
                break
        left, above, corner, ahead = (min(abs(tile[j]), 255) for tile in around)
        nearby = 2 * (left + above) + corner + ahead
        if stream.learnt("nonzero", models, kind(nearby), kind(activity // 2)):
            levels[j] = stream.nonzero("level", models, kind(nearby // 2 + activity // 4))
        activity = 3 * activity // 4 + 4 * min(abs(levels[j]), 255)
    return levels


def decode(data):
    magic, version, channels, bits, width, height, step, p = struct.unpack_from("<4s3B4I", data)
    assert (magic, version) == (b"\x89ECK", 1)
    assert zlib.crc32(data[:-4]).to_bytes(4, "little") == data[-4:]
    stream, peak = Stream(data[23 + p : -4]), 2**bits - 1
    across, down = math.ceil(width / 8), math.ceil(height / 8)
    bases = [read_basis(stream) for _ in range(1 if channels < 3 else 3)]
    tiles = [[] for _ in bases]
    for _ in range(across * down):
        earlier = 0
        for plane, (coded, rank) in enumerate(zip(tiles, map(len, bases), strict=True)):
            around = neighbours(coded, across, [0] * 64)
            coded.append(read_levels(stream, plane > 0, rank, around, earlier) if rank else [])
            earlier = last(coded[-1]) if rank else earlier

    sums = [np.array(t, dtype=object) @ basis for t, basis in zip(tiles, bases, strict=True)]
    planes = rounded(np.stack(sums, axis=-1) * step, 30)
    pixels = rounded(planes, 8) if channels < 3 else rounded(planes @ COLOUR_AXES, 36)
    pixels = pixels.reshape(down, across, 8, 8, -1).swapaxes(1, 2).reshape(8 * down, 8 * across, -1)
    pixels = pixels[:height, :width].astype(np.int64).clip(0, peak)
    if channels % 2:
        return pixels
    alpha = []
    for _ in range(width * height):
        alpha.append(stream.predicted("alpha", *neighbours(alpha, width, peak))[0])
    return np.dstack([pixels, np.reshape(alpha, (height, width))])


@pytest.mark.parametrize("name", ["v1-rgba8", "v1-grey16"])
def test_the_documented_format_decodes_the_fixtures(name):
    expected = np.atleast_3d(Image.open(FIXTURES / f"{name}.png"))
    np.testing.assert_array_equal(decode((FIXTURES / f"{name}.eck").read_bytes()), expected)
