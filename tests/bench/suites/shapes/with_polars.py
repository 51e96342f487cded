"""The shapes suite on Polars. Each job parses only the columns that it computes on."""

import sys
from collections.abc import Callable
from typing import Any

import polars as pl
from polars import Float64, Int64, col

PRICED: dict[str, Any] = {"qty": Int64, "price": Float64}

Plans = dict[str, Callable[[], pl.LazyFrame]]


def derive(rows: pl.LazyFrame) -> pl.LazyFrame:
    kept = rows.filter((col("qty") >= 3) & (col("category") != "kids"))
    return kept.with_columns(total=(col("price") * col("qty")).round(2))


def plans(data: str, _engine: str, ordered: bool) -> Plans:
    def scan(name: str, **types: Any) -> pl.LazyFrame:
        return pl.scan_csv(f"{data}/{name}.csv", infer_schema=False, schema_overrides=types)

    def unique(rows: pl.LazyFrame, *keys: str) -> pl.LazyFrame:
        return rows.unique(keys, keep="first" if ordered else "any", maintain_order=ordered)

    def totals(name: str, key: str) -> pl.LazyFrame:
        groups = scan(name, value=Int64, **{key: Int64}).group_by(key, maintain_order=ordered)
        return groups.agg(n=pl.len(), amount=col("value").sum())

    def doubles(suffix: str, name: str) -> Plans:
        def summarise(**results: pl.Expr) -> pl.LazyFrame:
            rows = scan("doubles", key=Int64, **{name: Float64})
            return rows.group_by("key", maintain_order=ordered).agg(**results)

        operands = dict.fromkeys([name, "x", "y"], Float64)
        return {
            f"doubles_sum{suffix}": lambda: summarise(total=col(name).sum(), mean=col(name).mean()),
            f"doubles_median{suffix}": lambda: summarise(median=col(name).median()),
            f"doubles_sort{suffix}": lambda: scan("doubles", **{name: Float64}).sort(name),
            f"doubles_arithmetic{suffix}": lambda: scan("doubles", **operands).with_columns(
                total=col(name) * col("y") + col("x") / 3
            ),
        }

    def ten_steps() -> pl.LazyFrame:
        sold = unique(scan("orders", order_id=Int64, customer_id=Int64, **PRICED), "order_id")
        sold = sold.with_columns(col("name").str.strip_chars(), col("email").str.to_lowercase())
        return (
            derive(sold.drop_nulls("city"))
            .join(scan("customers", customer_id=Int64), on="customer_id")
            .rename({"manager": "agent"})
            .drop("note", "paid")
            .sort("order_id")
        )

    return {
        "rows_1000": lambda: derive(scan("small", **PRICED)),
        "rows_1000_with_start": lambda: derive(scan("small", **PRICED)),
        "rows_50_million": lambda: totals("tall", "key"),
        "columns_500": lambda: scan("wide").select(pl.all().forward_fill()),
        "long_text": lambda: unique(
            scan("long_text").with_columns(col("body").str.to_lowercase()), "body"
        ),
        "non_ascii_case": lambda: scan("non_ascii").with_columns(
            col("name", "town").str.to_uppercase()
        ),
        "non_ascii_keys": lambda: unique(scan("non_ascii"), "name", "town"),
        "all_quoted": lambda: derive(scan("quoted", **PRICED)),
        "keys_distinct": lambda: totals("keys", "distinct"),
        "keys_equal": lambda: totals("keys", "equal"),
        "keys_skewed": lambda: totals("keys", "skewed"),
        "keys_long": lambda: unique(scan("links"), "link"),
        "sort_long": lambda: scan("links").sort("link"),
        "sort_sorted": lambda: scan("keys", rising=Int64).sort("rising"),
        "sort_reversed": lambda: scan("keys", rising=Int64).sort("rising", descending=True),
        **doubles("", "x"),
        **doubles("_far", "far"),
        "pipe": lambda: derive(
            pl.scan_csv(sys.stdin.buffer.read(), infer_schema=False, schema_overrides=PRICED)
        ),
        "one_thread": lambda: derive(scan("orders", **PRICED)),
        "ten_steps": ten_steps,
    }
