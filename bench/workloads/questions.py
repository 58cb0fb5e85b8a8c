"""Summaries of groups, and the newest rows."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .datasets import connect, digest, file_of
from .harness import Bench, Row, agree, timed_row

GROUPINGS = {
    "device": ("device", "count(*), avg(temp), max(load), sum(x)"),
    "device, the latest value": ("device", "max_by(temp, id), max(ts)"),
    "minute and state": ("date_trunc('minute', ts), state", "count(*), min(temp), max(temp)"),
    "x, in 100,000 groups": ("x", "count(*), sum(y)"),
}


def ask_duckdb(sql: str, path: Path) -> Callable[[], pa.Table]:
    duck = connect()
    duck.execute("SET TimeZone = 'UTC'")
    duck.read_parquet(str(path)).create_view("rows")
    return lambda: pa.table(duck.sql(sql))


def check_close(what: str, ours: pa.Table, theirs: pa.Table) -> None:
    """Sums of floats may differ in their last digits."""
    agree(what, ours.shape, theirs.shape)
    rows = (sorted(zip(*(column.to_pylist() for column in side.columns), strict=True)) for side in (ours, theirs))
    for our_row, their_row in zip(*rows, strict=True):
        for cell, wanted in zip(our_row, their_row, strict=True):
            if not (isinstance(cell, float) and math.isclose(cell, wanted)):
                agree(what, cell, wanted)


def group_by(bench: Bench) -> Iterator[Row]:
    path, answer = file_of(bench.data, "telemetry"), bench.scratch / "answer.parquet"
    for title, (keys, calls) in GROUPINGS.items():
        ours = partial(bench.lakekit, "summarize", path, "--by", keys, "--compute", calls)
        theirs = ask_duckdb(f"SELECT {keys}, {calls} FROM rows GROUP BY ALL", path)
        ours("--output", answer)
        check_close(f"group by {title}", pq.read_table(answer), theirs())
        time, peer = bench.against(partial(ours, "--format", "null"), {"DuckDB": theirs})
        yield timed_row(f"Group by {title}", "telemetry", time, peer, 1.0)


def newest_rows(bench: Bench) -> Iterator[Row]:
    table, answer = bench.fresh("table"), bench.scratch / "answer.parquet"
    bench.lakekit("write", table, file_of(bench.data, "telemetry"))
    ours = partial(bench.lakekit, "scan", table, "--order-by", "ts DESC, id DESC", "--limit", 100)
    theirs = ask_duckdb("SELECT * FROM rows ORDER BY ts DESC, id DESC LIMIT 100", table / "*.parquet")
    ours("--output", answer)
    agree("the newest rows", digest(str(answer)), digest(theirs()))
    time, peer = bench.against(partial(ours, "--format", "null"), {"DuckDB": theirs})
    yield timed_row("The newest 100 rows", "telemetry", time, peer, 1.0)
