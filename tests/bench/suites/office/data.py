"""The input of the office suite: the main suite's orders, as a workbook, a database and CSV."""

from pathlib import Path

import numpy as np
import polars as pl
from peer import write_sqlite

from ..main.data import orders


def generate(folder: Path, scale: float, seed: int) -> None:
    sold = orders(np.random.default_rng(seed), int(1_000_000 * scale), int(150_000 * scale))
    sold = sold.with_columns(pl.col("price").cast(float), pl.col("ordered").str.to_date("%m/%d/%Y"))
    sold.head(min(len(sold) // 2, 1_000_000)).write_excel(folder / "orders.xlsx")
    sold.write_csv(folder / "orders.csv")
    (folder / "orders.sqlite").unlink(missing_ok=True)
    write_sqlite(sold.with_columns(pl.col("ordered").cast(str)), str(folder / "orders.sqlite"))
