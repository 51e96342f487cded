"""The main suite's input: ratings, a shop's orders and sensor readings, 1.1 GB at scale 1."""

from pathlib import Path

import numpy as np
import polars as pl

FIRST = "Ana Bo Cyril Dara Émile Fatima Gustav Hana Ivan José Kenji Lena Maya Nils Olga Priya Zoë".split()
LAST = (
    "Lima Chen O'Neil Müller Diaz Okafor Novak Sato Rossi Kowalski Haddad Berg Singh Dubois".split()
)
NOTES = ["", "", "", "", "gift", "leave at door", "call first, then ring", 'box marked "fragile"']


def pick(rng: np.random.Generator, values: list[str], n: int) -> pl.Series:
    return pl.Series(values).gather(rng.integers(0, len(values), n))


def holes(rng: np.random.Generator, column: pl.Series, share: float) -> pl.Series:
    """The column with a share of its cells empty. The first stays, for fillForward."""
    return column.scatter(np.flatnonzero(rng.random(len(column) - 1) < share) + 1, None)


def words(rng: np.random.Generator, count: int) -> list[str]:
    parts = "ka lo mi ran tes vo bur del sa ni port ville ham os".split()
    made = ["".join(rng.choice(parts, rng.integers(2, 5))).title() for _ in range(count)]
    return sorted(set(made))


def ratings(rng: np.random.Generator, n: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "userID": rng.integers(1, n // 10 + 2, n),
            "movieID": rng.integers(1, 60_000, n),
            "rating": rng.integers(1, 6, n),
            "timestamp": 900_000_000 + rng.permutation(n) * 11,
        }
    )


def orders(rng: np.random.Generator, n: int, customer_count: int) -> pl.DataFrame:
    """A shop's export: padded names, typed money, US dates, quoted notes, 10% repeated rows."""
    fresh = n - n // 10
    first, last = pick(rng, FIRST, fresh), pick(rng, LAST, fresh)
    customer = pl.Series(rng.integers(1, customer_count * 21 // 20 + 2, fresh))
    money = [f"${cents / 100:,.2f}" for cents in rng.lognormal(9, 1.5, 200_000).astype(int) + 1]
    days = pl.date_range(pl.date(2015, 1, 1), pl.date(2026, 12, 31), eager=True)
    table = pl.DataFrame(
        {
            "order_id": rng.permutation(fresh) + 1_000_000,
            "customer_id": customer,
            "name": pick(rng, ["", "", "", " "], fresh)
            + first
            + " "
            + last
            + pick(rng, ["", "", "", "  "], fresh),
            "email": first
            + "."
            + customer.cast(str)
            + pick(rng, ["@example.com", "@Example.ORG"], fresh),
            "city": holes(rng, pick(rng, words(rng, 3000), fresh), 0.05),
            "zip": pl.Series(rng.integers(0, 100_000, fresh)).cast(str).str.zfill(5),
            "category": pick(rng, "books games garden home kids music sport tools".split(), fresh),
            "qty": rng.integers(1, 20, fresh),
            "price": pick(rng, [f"{cents / 100:.2f}" for cents in range(99, 50_000)], fresh),
            "paid": holes(rng, pick(rng, money, fresh), 0.02),
            "ordered": pick(rng, days.dt.strftime("%m/%d/%Y").to_list(), fresh),
            "note": pick(rng, NOTES * 20 + ["two\nlines"], fresh).replace("", None),
        }
    )
    rows = np.concatenate([np.arange(1, fresh), rng.integers(0, fresh, n - fresh)])
    return table[np.concatenate([[0], rng.permutation(rows)])]


def customers(rng: np.random.Generator, n: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "customer_id": rng.permutation(n) + 1,
            "segment": pick(rng, ["retail", "trade", "online", "staff"], n),
            "manager": pick(rng, FIRST, n) + " " + pick(rng, LAST, n),
        }
    )


def sensors(rng: np.random.Generator, n: int) -> pl.DataFrame:
    def reading(mean: float, spread: float) -> pl.Series:
        return holes(rng, pl.Series(rng.normal(mean, spread, n).round(2)), 0.08)

    return pl.DataFrame(
        {
            "id": np.arange(n),
            "site": pick(rng, words(rng, 300), n),
            "temp": reading(15, 9),
            "humidity": reading(60, 12),
            "pressure": reading(1013, 8),
            "wind": reading(20, 4),
            "rain": reading(50, 9),
            "state": holes(rng, pick(rng, ["ok", "ok", "ok", "drift", "fault"], n), 0.08),
        }
    )


def generate(folder: Path, scale: float, seed: int) -> None:
    rng = np.random.default_rng(seed)
    customer_count = int(400_000 * scale)
    ratings(rng, int(10_000_000 * scale)).write_csv(folder / "ratings.csv")
    sold = orders(rng, int(3_000_000 * scale), customer_count)
    sold.write_csv(folder / "orders.csv")
    sold.head(len(sold) // 3).write_ndjson(folder / "orders.jsonl")
    customers(rng, customer_count).write_csv(folder / "customers.csv")
    sensors(rng, int(5_000_000 * scale)).write_csv(folder / "sensors.csv")
