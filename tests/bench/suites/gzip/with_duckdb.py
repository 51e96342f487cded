"""The gzip suite on DuckDB."""

NEED_ORDER: set[str] = set()


def queries(data: str) -> dict[str, str]:
    orders = f"read_csv('{data}/orders.csv.gz', all_varchar=true, escape='\"')"
    return {"dedupe": f"select distinct on (order_id) * from {orders}"}
