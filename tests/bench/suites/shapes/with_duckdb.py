"""The shapes suite on DuckDB. Each job parses only the columns that it computes on."""

NEED_ORDER = {"columns_500", "sort_long", "sort_sorted", "sort_reversed", "ten_steps"}
NEED_ORDER |= {"doubles_sort", "doubles_sort_far"}
PRICED = {"qty": "int", "price": "double"}


def derive(rows: str) -> str:
    return (
        f"select *, round(price * qty, 2) total from {rows} where qty >= 3 and category <> 'kids'"
    )


def queries(data: str) -> dict[str, str]:
    def scan(name: str, **types: str) -> str:
        with open(f"{data}/{name}.csv") as file:
            names = file.readline().strip().replace('"', "").split(",")
        columns = {c: types.get(c, "varchar") for c in names}
        parallel = name != "long_text"  # its parallel reader refuses that file
        return f"read_csv('{data}/{name}.csv', header=true, parallel={parallel}, auto_detect=false, escape='\"', columns={columns})"

    def totals(name: str, key: str) -> str:
        rows = scan(name, value="int", **{key: "bigint"})
        return f'select "{key}", count(*) n, sum(value) amount from {rows} group by 1'

    def doubles(suffix: str, name: str) -> dict[str, str]:
        rows = scan("doubles", key="int", **{name: "double"})
        operands = scan("doubles", **dict.fromkeys([name, "x", "y"], "double"))
        return {
            f"doubles_sum{suffix}": f"select key, sum({name}) total, avg({name}) mean from {rows} group by 1",
            f"doubles_median{suffix}": f"select key, median({name}) median from {rows} group by 1",
            f"doubles_sort{suffix}": f"from {rows} order by {name}",
            f"doubles_arithmetic{suffix}": f"select *, {name} * y + x / 3 total from {operands}",
        }

    filled = ", ".join(f"last_value(c{i} ignore nulls) over w c{i}" for i in range(500))
    sold = scan("orders", order_id="int", customer_id="int", **PRICED)
    cleaned = (
        "(select * replace (trim(name) as name, lower(email) as email) "
        f"from (select distinct on (order_id) * from {sold}) where city is not null)"
    )
    return {
        "rows_1000": derive(scan("small", **PRICED)),
        "rows_1000_with_start": derive(scan("small", **PRICED)),
        "rows_50_million": totals("tall", "key"),
        "columns_500": f"select {filled} from {scan('wide')} window w as (rows unbounded preceding)",
        "long_text": f"select distinct on (body) * from (select id, lower(body) body from {scan('long_text')})",
        "non_ascii_case": f"select * replace (upper(name) as name, upper(town) as town) from {scan('non_ascii')}",
        "non_ascii_keys": f"select distinct on (name, town) * from {scan('non_ascii')}",
        "all_quoted": derive(scan("quoted", **PRICED)),
        **{f"keys_{key}": totals("keys", key) for key in ["distinct", "equal", "skewed"]},
        "keys_long": f"select distinct on (link) * from {scan('links')}",
        "sort_long": f"from {scan('links')} order by link",
        "sort_sorted": f"from {scan('keys', rising='int')} order by rising",
        "sort_reversed": f"from {scan('keys', rising='int')} order by rising desc",
        **doubles("", "x"),
        **doubles("_far", "far"),
        "pipe": derive(scan("orders", **PRICED).replace(f"{data}/orders.csv", "/dev/stdin")),
        "one_thread": derive(scan("orders", **PRICED)),
        "ten_steps": f"select * exclude (note, paid) rename (manager as agent) from ({derive(cleaned)}) "
        f"join {scan('customers', customer_id='int')} using (customer_id) order by order_id",
    }
