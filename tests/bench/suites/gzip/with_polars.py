"""The gzip suite on Polars."""

from collections.abc import Callable

import polars as pl


def plans(data: str, _engine: str, ordered: bool) -> dict[str, Callable[[], pl.LazyFrame]]:
    return {
        "dedupe": lambda: pl.scan_csv(f"{data}/orders.csv.gz", infer_schema=False).unique(
            "order_id", keep="first" if ordered else "any", maintain_order=ordered
        )
    }
