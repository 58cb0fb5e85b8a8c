"""Full and filtered scans of Parquet files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .datasets import check_same_rows, connect, digest, file_of, rare_filter
from .harness import Action, Bench, Row, agree, timed_row


def stream_with_pyarrow(path: Path) -> int:
    return sum(batch.num_rows for batch in pq.ParquetFile(path).iter_batches(use_threads=False))


def readers(path: Path) -> dict[str, Action]:
    duck = connect()
    return {
        "pyarrow": partial(stream_with_pyarrow, path),
        "Polars": partial(pl.read_parquet, path),
        # Decodes every column and hands nothing to Python.
        "DuckDB": lambda: duck.execute("EXPLAIN ANALYZE SELECT * FROM read_parquet(?)", [str(path)]).fetchall(),
    }


def exported(bench: Bench, path: Path, *flags: str) -> Path:
    out = bench.fresh("exported.parquet")
    bench.lakekit("scan", path, *flags, "--format", "parquet", "--output", out)
    return out


def scan(bench: Bench) -> Iterator[Row]:
    for form, title, target in (("none", "uncompressed", 3.0), ("snappy", "Snappy", 1.3), ("zstd", "zstd", 1.3)):
        for name in bench.datasets:
            path = file_of(bench.data, name, form)
            if bench.check:
                check_same_rows(f"scan of {path.name}", path, exported(bench, path))
            ours, peer = bench.against(partial(bench.lakekit, "scan", path, "--format", "null"), readers(path))
            note = ""
            if form != "none":
                micros = min(bench.record("scan", path, "--explain")["decompression_micros"] for _ in range(bench.runs))
                note = f"{micros / 1e6 / ours:.0%} in the decompressor"
            yield timed_row(f"Full scan, {title}", name, ours, peer, target, note)


def arrow_filter(sql: str) -> pc.Expression:
    column, operator, *rest = sql.split()
    if operator == "=":
        return pc.field(column) == rest[0].strip("'")
    return (pc.field(column) >= int(rest[0])) & (pc.field(column) <= int(rest[2]))


def filterers(path: Path, sql: str) -> dict[str, Action]:
    duck = connect()
    return {
        "pyarrow": partial(pq.read_table, path, filters=arrow_filter(sql), use_threads=False),
        "Polars": lambda: pl.scan_parquet(path).filter(pl.sql_expr(sql)).collect(),
        "DuckDB": lambda: duck.read_parquet(str(path)).filter(sql).to_arrow_table(),
    }


def rare_rows(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        path, sql = file_of(bench.data, name), rare_filter(bench.data, name)
        agree(f"filter of {name}", digest(str(path), sql), digest(str(exported(bench, path, "--where", sql))))
        filtered = partial(bench.lakekit, "scan", path, "--where", sql, "--format", "null")
        yield timed_row("Filter that bounds cannot prune", name, *bench.against(filtered, filterers(path, sql)), 1.5)
