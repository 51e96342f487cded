"""The office suite on Polars, which reads workbooks with calamine."""

import sqlite3
from collections.abc import Callable

import polars as pl


def plans(data: str, _engine: str, _ordered: bool) -> dict[str, Callable[[], pl.LazyFrame]]:
    return {
        "from_excel": lambda: pl.read_excel(f"{data}/orders.xlsx", engine="calamine").lazy(),
        "from_database": lambda: pl.read_database(
            "select * from orders",
            sqlite3.connect(f"{data}/orders.sqlite"),
            infer_schema_length=9999,
        ).lazy(),
        "to_sqlite": lambda: pl.scan_csv(f"{data}/orders.csv", schema_overrides={"zip": pl.String}),
    }
