"""The office suite on the sqlite3 command."""

COLUMNS = (
    "order_id integer, customer_id integer, name text, email text, city text, zip text, "
    "category text, qty integer, price real, paid text, ordered date, note text"
)


def commands(data: str, out: str) -> dict[str, list[str]]:
    rows = "select * from orders"
    load = f".import --csv --skip 1 '{data}/orders.csv' orders"
    return {
        "from_database": ["-csv", "-header", f"{data}/orders.sqlite", f".once '{out}'", rows],
        "to_sqlite": [out, f"create table orders ({COLUMNS})", load],
    }
