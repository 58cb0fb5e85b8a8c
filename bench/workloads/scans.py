"""Full and filtered scans of Parquet files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .datasets import check_same_rows, connect, digest, file_of
from .harness import RUST, Action, Bench, Row, agree, timed_row


@dataclass(frozen=True)
class Filter:
    """One condition as each engine takes it. The Rust peer knows only a range of one integer column."""

    sql: str
    arrow: pc.Expression
    range: tuple[str, int, int] | None = None

    def __and__(self, other: "Filter") -> "Filter":
        return Filter(f"{self.sql} AND {other.sql}", self.arrow & other.arrow)

    def __or__(self, other: "Filter") -> "Filter":
        return Filter(f"{self.sql} OR {other.sql}", self.arrow | other.arrow)


def between(column: str, low: int, high: int) -> Filter:
    arrow = (pc.field(column) >= low) & (pc.field(column) <= high)
    return Filter(f"{column} BETWEEN {low} AND {high}", arrow, (column, low, high))


def equal(column: str, text: str) -> Filter:
    return Filter(f"{column} = '{text}'", pc.field(column) == text)


def readers(bench: Bench, path: Path, columns: Sequence[str] = ()) -> dict[str, Action]:
    duck, chosen = connect(), list(columns) or None
    # Decodes every column and hands nothing to Python.
    sql = f"EXPLAIN ANALYZE SELECT {', '.join(columns) or '*'} FROM read_parquet(?)"

    def stream_with_pyarrow() -> int:
        return sum(batch.num_rows for batch in pq.ParquetFile(path).iter_batches(columns=chosen, use_threads=False))

    return {
        "pyarrow": stream_with_pyarrow,
        "Polars": partial(pl.read_parquet, path, columns=chosen),
        "DuckDB": lambda: duck.execute(sql, [str(path)]).fetchall(),
        RUST: bench.rust("scan", path, *columns),
    }


def exported(bench: Bench, path: Path, *flags: str) -> Path:
    out = bench.fresh("exported.parquet")
    bench.lakekit("scan", path, *flags, "--format", "parquet", "--output", out)
    return out


def time_scan(bench: Bench, path: Path, *flags: str) -> tuple[float, tuple[str, float]]:
    if bench.check:
        check_same_rows(f"scan of {path.name}", path, exported(bench, path, *flags))
    return bench.against(partial(bench.lakekit, "scan", path, *flags, "--format", "null"), readers(bench, path))


def scan(bench: Bench) -> Iterator[Row]:
    for form, title, target in (("none", "uncompressed", 3.0), ("snappy", "Snappy", 2.0), ("zstd", "zstd", 1.4)):
        for name in bench.datasets:
            path = file_of(bench.data, name, form)
            ours, peer = time_scan(bench, path)
            note = ""
            if form != "none":
                micros = min(bench.record("scan", path, "--explain")["decompression_micros"] for _ in range(bench.runs))
                note = f"{micros / 1e6 / ours:.0%} in the decompressor"
            yield timed_row(f"Full scan, {title}", name, ours, peer, target, note)


def time_filter(bench: Bench, path: Path, where: Filter) -> tuple[float, tuple[str, float]]:
    if bench.check:
        agree(where.sql, digest(str(path), where.sql), digest(str(exported(bench, path, "--where", where.sql))))
    duck = connect()
    peers: dict[str, Action] = {
        "pyarrow": partial(pq.read_table, path, filters=where.arrow, use_threads=False),
        "Polars": lambda: pl.scan_parquet(path).filter(pl.sql_expr(where.sql)).collect(),
        "DuckDB": lambda: duck.read_parquet(str(path)).filter(where.sql).to_arrow_table(),
    }
    if where.range:
        peers[RUST] = bench.rust("between", path, *where.range)
    return bench.against(partial(bench.lakekit, "scan", path, "--where", where.sql, "--format", "null"), peers)


def rare_filters(folder: Path, name: str) -> tuple[Filter, Filter]:
    """On one column and on two. They match few rows, in the middle of the ranges so that bounds cannot prune."""
    if name == "telemetry":
        return between("x", 50_000, 50_001), between("x", 50_000, 50_999) & between("y", 50_000, 50_999)
    if name == "lineitem":
        both = between("l_partkey", 100_000, 101_999) & between("l_suppkey", 5000, 5099)
        return between("l_partkey", 100_000, 100_003), both
    counts = pc.value_counts(pq.read_table(file_of(folder, name), columns=["tailnum"])["tailnum"]).to_pylist()
    rare = sorted(entry["values"] for entry in counts if entry["counts"] == 7)
    return equal("tailnum", rare[len(rare) // 2]), equal("dest", "SEA") & between("dep_delay", 60, 69)


def rare_rows(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        for title, where in zip(("one column", "two columns"), rare_filters(bench.data, name), strict=True):
            yield timed_row(f"Filter on {title}", name, *time_filter(bench, file_of(bench.data, name), where), 2.0)
