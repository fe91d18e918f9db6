"""Writes orchards.csv: made-up measurements of 120 apple trees, for trying Eckart out."""

import csv
import random
from pathlib import Path

# For each variety: the effect on height (m), fruit mass (g), sugar (°Brix) and yield (kg).
VARIETIES = {
    "amber": (0.0, 0.0, 0.0, 0.0),
    "crimson": (-0.6, 35.0, 1.6, 4.0),
    "russet": (0.5, -30.0, 2.8, -5.0),
}
COLUMNS = ["tree", "variety", "age", "height", "trunk", "fruit_mass", "sugar", "acidity", "yield"]


def tree(number: int, rng: random.Random) -> list[str]:
    """One row. Size and ripeness are hidden causes, for PCA to find."""
    variety = rng.choice(list(VARIETIES))
    taller, heavier, sweeter, richer = VARIETIES[variety]
    age, ripeness = rng.randint(4, 25), rng.gauss(0, 1)
    height = 1.8 + 0.13 * age + taller + rng.gauss(0, 0.25)
    trunk = 6 + 2.1 * age + rng.gauss(0, 3.5)
    mass = 165 + heavier + 9 * ripeness + rng.gauss(0, 8)
    sugar = 11.5 + sweeter + 0.9 * ripeness + rng.gauss(0, 0.35)
    acidity = 6.2 - 0.4 * sweeter - 0.7 * ripeness + rng.gauss(0, 0.3)
    crop = 2 + 4 * height + 0.8 * trunk + richer + rng.gauss(0, 3)
    measured = [(height, 2), (trunk, 1), (mass, 0), (sugar, 1), (acidity, 1), (crop, 1)]
    return [f"T{number:03}", variety, str(age), *(f"{x:.{places}f}" for x, places in measured)]


if __name__ == "__main__":
    rng = random.Random(1936)
    with Path(__file__).with_name("orchards.csv").open("w", newline="") as file:
        rows = (tree(number, rng) for number in range(1, 121))
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])
