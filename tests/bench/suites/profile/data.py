"""The input of the profile suite: the main suite's orders."""

from pathlib import Path

import numpy as np

from ..main.data import orders


def generate(folder: Path, scale: float, seed: int) -> None:
    sold = orders(np.random.default_rng(seed), int(3_000_000 * scale), int(400_000 * scale))
    sold.write_csv(folder / "orders.csv")
