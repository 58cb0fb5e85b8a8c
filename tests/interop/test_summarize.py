"""summarize and scan --order-by beside DuckDB."""

import datetime as dt
import math
import random
from decimal import Decimal

import pytest
from harness import peer

np, pa, pq, duckdb, deltalake = map(peer, ["numpy", "pyarrow", "pyarrow.parquet", "duckdb", "deltalake"])

START = dt.datetime(2024, 1, 31, 23, 50)
REALS = [math.nan, math.inf, -math.inf, 0.0, -0.0]
# `id` and `word` are different in each row, so min_by and an order that ends with them have one right answer.
COLUMNS = {
    "id": (pa.int64(), None),
    "word": (pa.string(), None),
    "part": (pa.string(), lambda rng: rng.choice("pqr")),
    "tag": (pa.string(), lambda rng: rng.choice(["", "a", "é", "a long tag, with one end", "a long tag, and another"])),
    "tiny": (pa.int8(), lambda rng: rng.randint(-3, 3)),
    "n": (pa.int32(), lambda rng: rng.randint(-1000, 1000)),
    "huge": (pa.int64(), lambda rng: rng.choice([2**63 - 1, -(2**63), rng.getrandbits(62)])),
    "x": (pa.float64(), lambda rng: rng.choice(REALS) if rng.random() < 0.02 else rng.randint(-400, 400) / 8),
    "f": (pa.float32(), lambda rng: rng.randint(1, 400) / 4),
    "price": (pa.decimal128(9, 2), lambda rng: Decimal(rng.randint(-99999, 99999)) / 100),
    "wide": (pa.decimal128(28, 3), lambda rng: Decimal(rng.getrandbits(80) - 2**79) / 1000),
    "ok": (pa.bool_(), lambda rng: rng.random() < 0.5),
    "day": (pa.date32(), lambda rng: START.date() + dt.timedelta(rng.randrange(5))),
    "ts": (pa.timestamp("us", "UTC"), lambda rng: START + dt.timedelta(microseconds=rng.randrange(10**9))),
}
KEYS = ["part", "tag", "tiny", "n", "x", "ok", "day", "huge", "date_trunc('minute', ts)", "n % 7", "upper(part)"]
NUMBERS = ["tiny", "n", "x", "f", "price", "wide", "n * 2", "CAST(huge AS decimal(38,0))"]
FILTERS = [None, None, "n > 0", "part = 'p'", "id >= 300", "x > 40 OR tag IS NULL", "id < 0"]


def random_rows(rng, count):
    nulls = {name: rng.choice([0, 0, 0.2, 0.9]) for name in COLUMNS}
    columns = {"id": range(count), "word": [f"shared start {number}" for number in rng.sample(range(count), count)]}
    for name, (_, make) in COLUMNS.items():
        if make:
            columns[name] = [None if rng.random() < nulls[name] else make(rng) for _ in range(count)]
    return pa.table({name: pa.array(columns[name], kind) for name, (kind, _) in COLUMNS.items()})


def plain(value):
    """One spelling for what both engines give."""
    if isinstance(value, dt.datetime):
        return value.replace(tzinfo=None)
    if isinstance(value, float):
        return "NaN" if math.isnan(value) else value + 0.0
    return int(value) if isinstance(value, Decimal) and value == int(value) else value


def tuples(rows):
    return [tuple(map(plain, row)) for row in zip(*(column.to_pylist() for column in rows.columns), strict=True)]


class Both:
    """The same rows for lakekit, at `path`, and for DuckDB, as `t`."""

    def __init__(self, lakekit, folder, seed):
        self.lakekit, self.output, self.rng = lakekit, folder / "out.parquet", random.Random(seed)
        rows, self.path = random_rows(self.rng, 1200), folder / "t"
        pq.write_table(rows, folder / "in.parquet", row_group_size=500, use_dictionary=seed % 3 != 0)
        self.duck = duckdb.connect(config={"threads": 1})
        self.duck.execute("SET TimeZone = 'UTC'")
        self.duck.from_arrow(rows).create("t")
        if seed % 4 == 0:
            self.path = folder / "in.parquet"
            return
        flags = ["--partition-by", "part"] if seed % 2 else []
        lakekit.run("write", self.path, folder / "in.parquet", "--commit-every", 300, "--table-type", "mor", *flags)
        if seed % 4 > 1:
            lakekit.run("delete", self.path, "--where", "id > 700 AND id % 3 <> 1")
            self.duck.execute("DELETE FROM t WHERE id > 700 AND id % 3 <> 1")

    def ours(self, command, *flags):
        self.lakekit.run(command, self.path, *flags, "--output", self.output)
        return tuples(pq.read_table(self.output))

    def theirs(self, sql):
        return tuples(pa.table(self.duck.sql(sql)))


def random_aggregate(rng, from_statistics):
    function = rng.choice(["count", "min", "max"] + ([] if from_statistics else ["sum", "avg", "min_by", "max_by"]))
    if function in ("sum", "avg"):
        return f"{function}({rng.choice(NUMBERS + ['huge'] * (function == 'avg'))})"
    if function.endswith("_by"):
        return f"{function}({rng.choice(list(COLUMNS))}, {rng.choice(['id', 'word'])})"
    return f"{function}({rng.choice(list(COLUMNS) + ['*'] * 4 * (function == 'count'))})"


@pytest.mark.parametrize("seed", range(8))
def test_random_summaries_agree_with_duckdb(lakekit, tmp_path, seed):
    both = Both(lakekit, tmp_path, seed)
    for turn in range(24):
        rng, from_statistics = both.rng, turn % 3 == 0
        keys = (
            rng.choice([[], [], ["part"], ["upper(part)"]]) if from_statistics else rng.sample(KEYS, rng.randrange(4))
        )
        calls = [f"{random_aggregate(rng, from_statistics)} AS c{index}" for index in range(rng.randint(1, 4))]
        where = rng.choice(FILTERS)
        flags = [f"--compute={call}" for call in calls] + [f"--where={where}"] * bool(where)
        ours = both.ours("summarize", *flags, *(["--by", ", ".join(keys)] if keys else []))
        sql = f"SELECT {', '.join(keys + calls)} FROM t WHERE {where or 'true'} {'GROUP BY ALL' if keys else ''}"
        theirs = {row[: len(keys)]: row[len(keys) :] for row in both.theirs(sql)}
        assert len(ours) == len(theirs), sql
        for row in ours:
            wanted = [
                pytest.approx(cell, 1e-12) if isinstance(cell, float) else cell for cell in theirs[row[: len(keys)]]
            ]
            assert list(row[len(keys) :]) == wanted, (sql, row)


@pytest.mark.parametrize("seed", range(8))
def test_random_orders_agree_with_duckdb(lakekit, tmp_path, seed):
    both = Both(lakekit, tmp_path, seed)
    both.duck.execute("SET default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC'")
    for _ in range(16):
        rng, ways = both.rng, ["", " ASC", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST"]
        keys = [*rng.sample([*COLUMNS, "n % 7"], rng.randrange(3)), rng.choice(["id", "word"])]
        order = ", ".join(key + rng.choice(ways) for key in keys)
        where, limit = rng.choice(FILTERS), rng.choice([None, 0, 1, 5, 5, 100, 5000])
        flags = [f"--where={where}"] * bool(where) + [f"--limit={limit}"] * (limit is not None)
        sql = f"SELECT id, tag, x FROM t WHERE {where or 'true'} ORDER BY {order}"
        sql += "" if limit is None else f" LIMIT {limit}"
        assert both.ours("scan", "--order-by", order, "--columns", "id,tag,x", *flags) == both.theirs(sql), sql


def test_only_a_sum_that_does_not_fit_is_an_overflow(lakekit, tmp_path):
    top, path = 2**63 - 1, tmp_path / "in.parquet"
    pq.write_table(pa.table({"v": [top, top, -top], "d": pa.array([Decimal(6 * 10**37)] * 3, pa.decimal128(38))}), path)
    assert lakekit.rows("summarize", path, "--compute", "sum(v) AS s") == [{"s": top}]
    assert "decimal(38,0)" in lakekit.refusal("summarize", path, "--compute", "sum(v)", "--where", "v > 0")
    for where in ("v > 0", "true"):
        assert "overflow" in lakekit.refusal("summarize", path, "--compute", "sum(d)", "--where", where)


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (["--compute", "median(v)"], 2, "count, min, max"),
        (["--compute", "max(v) + 1"], 2, "one call"),
        (["--compute", "max_by(v)"], 2, "2 argument"),
        (["--compute", "count(DISTINCT v)"], 2, "DISTINCT"),
        (["--compute", "sum(`odd name`)"], 1, "needs a number"),
        (["--by", "nope"], 1, "nope"),
        (["--by", "1"], 1, "name a column"),
        (["--by", "v", "--compute", "max(v) AS V"], 1, "name one with AS"),
        (["--limit", "1"], 2, "--order-by"),
    ],
)
def test_a_wrong_question_is_refused_in_one_line(lakekit, tmp_path, flags, code, words):
    pq.write_table(pa.table({"v": [1], "odd name": ["a"]}), tmp_path / "in.parquet")
    assert words in lakekit.refusal("summarize", tmp_path / "in.parquet", *flags, code=code)


def test_groups_may_be_nested_or_oddly_named_and_come_out_ordered(lakekit, tmp_path):
    path = tmp_path / "in.parquet"
    pq.write_table(pa.table({"odd name": list("abbb"), "s": [{"l": [1]}, {"l": []}, {"l": [1]}, {"l": [1]}]}), path)
    top = ["--compute", "count(*) AS n, max(s.l) AS l", "--order-by", "n DESC", "--limit", 1]
    assert lakekit.rows("summarize", path, "--by", "ODD NAME,s", *top) == [
        {"odd name": "b", "s": {"l": [1]}, "n": 2, "l": [1]}
    ]


@pytest.fixture
def readings(lakekit, tmp_path):
    """Twenty files in the order of time, of 2,000 rows each."""
    numbers = np.arange(40_000)
    rows = pa.table(
        {"id": numbers, "ts": pa.array(numbers * 1_000_123, pa.timestamp("us", "UTC")), "p": numbers // 20_000}
    )
    pq.write_table(rows, tmp_path / "in.parquet")
    lakekit.run("write", tmp_path / "t", tmp_path / "in.parquet", "--commit-every", 2000, "--partition-by", "p")
    return tmp_path / "t"


def test_statistics_answer_for_the_files_where_they_suffice(lakekit, readings):
    def ask(*flags):
        [read] = lakekit.rows("summarize", readings, *flags, "--explain")
        return read["files_read"], sorted(tuple(row.values()) for row in lakekit.rows("summarize", readings, *flags))

    bounds = ["--compute", "count(*), min(id), max(id)"]
    assert ask("--by", "p", *bounds) == (0, [(0, 20_000, 0, 19_999), (1, 20_000, 20_000, 39_999)])
    assert ask(*bounds, "--where", "id >= 4500") == (1, [(35_500, 4500, 39_999)])
    assert ask("--compute", "max(ts)") == (1, [("1970-01-01T11:06:43.919877Z",)])
    lakekit.run("alter", readings, "--property", "delta.enableDeletionVectors=true")
    lakekit.run("delete", readings, "--where", "id = 39999")
    assert ask(*bounds) == (1, [(39_999, 0, 39_998)])


def test_the_statistics_of_another_writer_answer_nothing(lakekit, tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"v": [1, 7]}))
    commit = tmp_path / "_delta_log" / f"{0:020}.json"
    loosened = commit.read_text().replace(r"{\"v\":7}", r"{\"v\":9}")
    assert loosened != commit.read_text()
    commit.write_text(loosened)
    assert lakekit.rows("summarize", tmp_path, "--compute", "max(v) AS top") == [{"top": 7}]


@pytest.mark.parametrize(("order", "limit", "files"), [("ts DESC", 100, 1), ("ts", 100, 1), ("id DESC, p", 2500, 2)])
def test_the_first_rows_read_only_their_files(lakekit, readings, order, limit, files):
    flags = ["--order-by", order, "--limit", limit]
    assert lakekit.rows("scan", readings, *flags, "--explain")[0]["files_read"] == files
    wanted = range(39_999, 39_999 - limit, -1) if "DESC" in order else range(limit)
    assert [row["id"] for row in lakekit.rows("scan", readings, *flags)] == list(wanted)
