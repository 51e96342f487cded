"""The input of the gzip suite: the main suite's orders, compressed as the gzip command does."""

import gzip
from pathlib import Path

import numpy as np

from ..main.data import orders


def generate(folder: Path, scale: float, seed: int) -> None:
    sold = orders(np.random.default_rng(seed), int(3_000_000 * scale), int(400_000 * scale))
    (folder / "orders.csv.gz").write_bytes(gzip.compress(sold.write_csv().encode(), 6))
