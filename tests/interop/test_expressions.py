"""Random expressions give DuckDB's answers, as filters that prune and as computed values."""

import datetime as dt
import random
from decimal import Decimal

import pytest
from harness import peer

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")
duckdb = peer("duckdb")

ROWS = 600
WORDS = ["", "a", "ab", "abc", "b_c", " pad ", "éa", "Zoë", "жук", "a%", "x1", "42"]
START = dt.datetime(2023, 12, 20)


def sample_rows():
    rng = random.Random(1)

    def column(kind, value):
        return pa.array([None if rng.random() < 0.1 else value(row) for row in range(ROWS)], kind)

    odd = [float("nan"), float("inf"), -0.0]
    return pa.table(
        {
            "id": pa.array(range(ROWS), pa.int64()),
            "i": column(pa.int32(), lambda row: row // 30 - 10 + rng.randrange(3)),
            "l": column(pa.int64(), lambda _: rng.randrange(-20, 20)),
            "m": column(pa.decimal128(9, 2), lambda _: Decimal(rng.randrange(-800, 800)) / 100),
            "f": column(pa.float64(), lambda _: rng.randrange(-40, 40) / 4),
            "odd": column(pa.float64(), lambda row: rng.choice(odd) if rng.random() < 0.05 else row // 60),
            "s": column(pa.string(), lambda _: rng.choice(WORDS)),
            "b": column(pa.bool_(), lambda _: rng.random() < 0.5),
            "d": column(pa.date32(), lambda row: START.date() + dt.timedelta(days=row + rng.randrange(5))),
            "t": column(pa.timestamp("us"), lambda row: START + dt.timedelta(minutes=row * 977 + rng.randrange(60))),
            "p": column(pa.struct([("q", pa.int32())]), lambda _: {"q": rng.choice([None, 1, 2, 3])}),
        }
    )


# By type: the leaves, then the forms. `<x>` is an expression of type x. A pair is our spelling, then DuckDB's.
GRAMMAR = {
    "int": (
        ["i", "l", "p.q", "0", "1", "2", "-3", "7"],
        [
            "(<int> + <int>)",
            "(<int> - <int>)",
            "(CAST(<int> AS bigint) * 3)",
            "(<int> % nullif(<int>, 0))",
            ("(<int> div nullif(<int>, 0))", "(<int> // nullif(<int>, 0))"),
            "abs(<int>)",
            "coalesce(<int>, <int>)",
            "greatest(<int>, <int>)",
            "CASE WHEN <test> THEN <int> WHEN <test> THEN <int> END",
            "length(<text>)",
            "instr(<text>, 'b')",
            "year(<date>)",
            "month(<date>)",
            "quarter(<date>)",
            "weekofyear(<date>)",
            "dayofyear(<date>)",
            "hour(<time>)",
            "minute(<time>)",
            "CAST(floor(<decimal>) AS int)",
            "CAST(ceil(<real>) AS bigint)",
        ],
    ),
    "decimal": (
        ["m", "2.5", "-0.25", "3.00"],
        ["(<decimal> + <decimal>)", "(<decimal> - i)", "(<decimal> * 1.5)", "round(<decimal>, 1)", "(-(<decimal>))"],
    ),
    "real": (
        ["f", "5e-1", "2e0"],
        ["(<real> + <real>)", "(<real> * <int>)", "(<int> / 4)", "least(<real>, f)", "CAST(<decimal> AS double)"],
    ),
    "text": (
        ["s", "s", "'ab'", "'z'", "''"],
        [
            "(<text> || <text>)",
            "upper(<text>)",
            "lower(<text>)",
            "trim(<text>)",
            "substring(<text>, 2, 2)",
            "left(<text>, 2)",
            "right(<text>, 1)",
            "replace(<text>, 'a', 'bb')",
            "lpad(<text>, 4, '-+')",
            "concat_ws('/', <text>, s)",
            "CAST(<int> AS string)",
            "CAST(<date> AS string)",
            ("date_format(<time>, 'yyyy-MM-dd HH')", "strftime(<time>, '%Y-%m-%d %H')"),
        ],
    ),
    "date": (
        ["d", "d", "DATE '2024-02-29'", "DATE '2024-12-30'"],
        ["(<date> + 40)", "last_day(<date>)", "CAST(<time> AS date)"],
    ),
    "time": (
        ["t", "t", "TIMESTAMP '2024-03-01 12:00:00'"],
        ["date_trunc('hour', <time>)", "(<time> + INTERVAL 1 MONTH)", "(<time> - INTERVAL 36 HOURS)"],
    ),
    "test": (
        ["b", "i > 0", "odd > 5", "odd <> 1", "odd = 0", "odd <= f", "s = 'ab'", "p IS NULL"],
        [
            *["(<test> AND <test>)", "(<test> OR <test>)", "(NOT <test>)"] * 3,
            *[f"(<{kind}> <compare> <{kind}>)" for kind in ("int", "decimal", "real", "text", "date", "time")],
            "(<int> <compare> <decimal>)",
            "(<int> <compare> <real>)",
            "(<date> <compare> <time>)",
            "(<int> BETWEEN <int> AND 4.5)",
            "(<int> IN (1, 2.0, 3.5, <int>))",
            "(<int> NOT IN (0, NULL))",
            f"(<int> IN {tuple(range(-30, 30, 3))})",
            "(<text> NOT IN ('a', 'abc', 'éa'))",
            "(<text> LIKE 'a%')",
            "(<text> NOT LIKE '_a%')",
            "(<text> LIKE '%b_')",
            ("(<text> RLIKE '^[a-c]+$|[0-9]{2}')", "regexp_matches(<text>, '^[a-c]+$|[0-9]{2}')"),
            "((<test>) IS NULL)",
            "(<text> IS NOT NULL)",
            ("(<int> <=> <int>)", "(<int> IS NOT DISTINCT FROM <int>)"),
        ],
    ),
    "compare": (["=", "<>", "<", "<=", ">", ">="], []),
}


def generate(rng, kind, depth):
    """The same expression for lakekit and for DuckDB."""
    leaves, forms = GRAMMAR[kind]
    if depth == 0 or not forms or (kind != "test" and rng.random() < 0.3):
        return (rng.choice(leaves),) * 2
    form = rng.choice(forms)
    ours, theirs = form if isinstance(form, tuple) else (form, form)
    for inner in GRAMMAR:
        hole = f"<{inner}>"
        while hole in ours:
            our_part, their_part = generate(rng, inner, depth - 1)
            ours, theirs = ours.replace(hole, our_part, 1), theirs.replace(hole, their_part, 1)
    return ours, theirs


@pytest.fixture(scope="module")
def database():
    connection = duckdb.connect(config={"threads": 1})
    connection.from_arrow(sample_rows()).create("sample")
    return connection


def test_filters_select_the_same_rows(lakekit, database, tmp_path):
    path = tmp_path / "sample.parquet"
    pq.write_table(sample_rows(), path, row_group_size=25, write_page_index=True)
    rng, selective = random.Random(2), 0
    for _ in range(400):
        ours, theirs = generate(rng, "test", 3)
        # As a value, so that DuckDB prunes nothing: its statistics overlook NaN.
        answers = database.sql(f"SELECT id, {theirs} FROM sample").fetchall()
        expected = [row for row, answer in answers if answer]
        assert [row["id"] for row in lakekit.rows("scan", path, "--columns", "id", "--where", ours)] == expected, ours
        selective += 0 < len(expected) < ROWS
    assert selective > 150


def test_updates_compute_the_same_values(lakekit, database, tmp_path):
    types = {
        "int": pa.int64(),
        "decimal": pa.decimal128(30, 8),
        "real": pa.float64(),
        "text": pa.string(),
        "date": pa.date32(),
        "time": pa.timestamp("us"),
        "test": pa.bool_(),
    }
    rng, rows, cases = random.Random(3), sample_rows(), {}
    for number in range(280):
        kind = list(types)[number % len(types)]
        cases[f"c{number}"] = generate(rng, kind, 3)
        rows = rows.append_column(f"c{number}", pa.nulls(ROWS, types[kind]))
    pq.write_table(rows, tmp_path / "sample.parquet")
    lakekit.run("write", tmp_path / "t", tmp_path / "sample.parquet")
    lakekit.run("update", tmp_path / "t", *[f"--set={name} = {ours}" for name, (ours, _) in cases.items()])
    lakekit.run("scan", tmp_path / "t", "--output", tmp_path / "out.parquet")
    computed = pq.read_table(tmp_path / "out.parquet").sort_by("id")
    for name, (ours, theirs) in cases.items():
        expected = [value for (value,) in database.sql(f"SELECT {theirs} FROM sample ORDER BY id").fetchall()]
        assert computed[name].to_pylist() == expected, ours


def long_rows():
    """Several batches of mostly distinct values, with the edges of the kernels that work on whole columns."""
    rng, count = random.Random(4), 9000
    words = [
        "timeout",
        "Timeout",
        "time",
        "out",
        "tout",
        "@AZ[`az{",
        "École",
        "ЖУК",
        "жук",
        "Ÿÿ",
        "ẠΩω",
        "中😀",
        "5%_",
        "",
    ]
    wide = [10**38 - 1, 1 - 10**38, 2**64, 2**64 - 1, -(2**64), 2**63, -1, 0]

    def column(kind, value):
        return pa.array([None if rng.random() < 0.05 else value() for _ in range(count)], kind)

    def decimal():
        return Decimal(f"{rng.choice(wide) if rng.random() < 0.5 else rng.getrandbits(66) - 2**65}e-4")

    return pa.table(
        {
            "id": pa.array(range(count), pa.int64()),
            "s": column(pa.string(), lambda: "".join(rng.choices(words, k=rng.choice([0, 1, 1, 2, 5, 40])))),
            "l": column(pa.int64(), lambda: rng.randrange(-3000, 3000) << rng.choice([0, 32])),
            "i": column(pa.int32(), lambda: rng.randrange(-3000, 3000)),
            "h": column(pa.int16(), lambda: rng.randrange(-100, 100)),
            "f": column(pa.float64(), lambda: rng.randrange(-40, 40) / 4),
            "w": column(pa.decimal128(38, 4), decimal),
            "x": column(pa.decimal128(38, 4), decimal),
        }
    )


def whole_column_tests(rows):
    texts = sorted(set(rows["s"].drop_null().to_pylist()))
    patterns = ["%timeout%", "%t%", "%ж%", "%outtime%", "%out", "%%out%%", "time%out", "%time_ut%", "%out%É%", "_out%"]
    bounds = ["1844674407370955.1616", "-1844674407370955.1616", "-0.0001", "0", "9" * 34 + ".9999"]
    return [
        *[f"s {verb} '{pattern}'" for pattern in [*patterns, "%", "%_%", ""] for verb in ("LIKE", "NOT LIKE")],
        r"s LIKE '%5!%!_%' ESCAPE '!'",
        "lower(s) LIKE 'timeout%'",
        *[f"s {op} '{text}'" for op in ("=", "<>") for text in ("", "timeout", "жук", max(texts, key=len))],
        *[f"lower(s) = '{text}'" for text in ("timeout", "école", "жукжук", "@az[`az{", "ÿÿ", "ạωω")],
        *[f"upper(s) = '{text}'" for text in ("TIMEOUT", "ÉCOLE", "ЖУКЖУК", "@AZ[`AZ{", "ŸŸ", "ẠΩΩ")],
        "lower(s) = s",
        "upper(s) < s",
        f"s IN {tuple(texts[::17])}",
        f"l IN {tuple(range(-1500, 1500, 3))}",
        f"l NOT IN {tuple(value << 32 for value in range(-500, 500))}",
        f"i IN {tuple(range(-3000, 3000, 6))}",
        "i * 1000 + i - 5 < l",
        "h * h + h > 2000",
        "l * 3 - l % nullif(i, 0) > 0",
        "f * f - f / nullif(f + 1e0, 0e0) > 20",
        *[f"w {op} {other}" for op in GRAMMAR["compare"][0] for other in [*bounds, "x"]],
    ]


@pytest.mark.parametrize("dictionaries", [False, True])
def test_kernels_on_whole_columns_select_the_same_rows(lakekit, tmp_path, dictionaries):
    rows, path = long_rows(), tmp_path / "long.parquet"
    # With dictionaries, one row group has more entries than a batch has rows, and the other fewer.
    pq.write_table(rows, path, use_dictionary=dictionaries, row_group_size=8500, dictionary_pagesize_limit=1 << 22)
    database = duckdb.connect(config={"threads": 1})
    database.from_arrow(rows).create("sample")
    for test in whole_column_tests(rows):
        expected = [row for row, answer in database.sql(f"SELECT id, {test} FROM sample").fetchall() if answer]
        found = lakekit.run("scan", path, "--columns", "id", "--where", test, "--format", "csv").stdout.split()[1:]
        assert list(map(int, found)) == expected, test[:80]
