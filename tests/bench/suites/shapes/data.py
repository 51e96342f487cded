"""The input of the shapes suite: tables unlike those of the main suite, 1.3 GB at scale 1."""

from pathlib import Path

import numpy as np
import polars as pl

from ..main.data import customers, holes, orders, pick, words

SCRIPTS = "Москва Ёлкино Αθήνα Πάτρα 東京都 大阪府 서울특별시 القاهرة İzmir Łódź नई-दिल्ली Ærøskøbing".split()


def phrases(rng: np.random.Generator, vocabulary: list[str], length: int, n: int) -> pl.Series:
    made = [" ".join(rng.choice(vocabulary, rng.integers(1, 2 * length))) for _ in range(2000)]
    return pick(rng, made, n)


def tall(rng: np.random.Generator, n: int) -> pl.DataFrame:
    return pl.DataFrame({"key": rng.integers(0, 1000, n), "value": rng.integers(0, 100, n)})


def wide(rng: np.random.Generator, n: int) -> pl.DataFrame:
    return pl.DataFrame(
        {f"c{i}": holes(rng, pl.Series(rng.integers(0, 10_000, n)), 0.05) for i in range(500)}
    )


def long_text(rng: np.random.Generator, n: int) -> pl.DataFrame:
    vocabulary = words(rng, 3000) + ["so,", '"quoted"', "end.\n"] * 20
    body = phrases(rng, vocabulary, 500, n) + pl.Series(rng.integers(0, 20, n)).cast(str)
    return pl.DataFrame({"id": np.arange(n), "body": body})


def non_ascii(rng: np.random.Generator, n: int) -> pl.DataFrame:
    texts = {name: phrases(rng, SCRIPTS, 2, n) for name in ["name", "street", "town"]}
    return pl.DataFrame({"id": np.arange(n), **texts})


def keys(rng: np.random.Generator, n: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "distinct": rng.permutation(n) * 7919,
            "equal": np.full(n, 42),
            "skewed": rng.zipf(1.2, n) % 10**9,
            "rising": np.arange(n) * 3,
            "value": rng.integers(0, 1000, n),
        }
    )


def links(rng: np.random.Generator, n: int) -> pl.DataFrame:
    page = pl.Series(rng.permutation(n) * 7919).cast(str)
    link = "https://shop.example.com/catalogue/products/by-number/" + page + "/reviews?page=1"
    return pl.DataFrame({"link": link, "value": rng.integers(0, 1000, n)})


def doubles(rng: np.random.Generator, n: int) -> pl.DataFrame:
    """`x` and `y` are near 1; `far` has every magnitude."""
    far = rng.normal(size=n) * 10.0 ** rng.integers(-150, 150, n)
    x, y = rng.lognormal(size=n), rng.normal(size=n)
    return pl.DataFrame({"key": rng.integers(0, 1000, n), "x": x, "y": y, "far": far})


def generate(folder: Path, scale: float, seed: int) -> None:
    rng = np.random.default_rng(seed)
    sizes = {
        tall: 50_000_000,
        wide: 40_000,
        long_text: 25_000,
        non_ascii: 1_000_000,
        keys: 4_000_000,
        links: 1_500_000,
        doubles: 2_000_000,
    }
    for make, rows in sizes.items():
        make(rng, int(rows * scale)).write_csv(folder / f"{make.__name__}.csv")
    customer_count = int(150_000 * scale)
    sold = orders(rng, int(1_000_000 * scale), customer_count)
    sold.write_csv(folder / "orders.csv")
    sold.write_csv(folder / "quoted.csv", quote_style="always")
    sold.head(1000).write_csv(folder / "small.csv")
    customers(rng, customer_count).write_csv(folder / "customers.csv")
