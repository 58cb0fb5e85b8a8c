"""Writing tables: in bulk, on two threads, and in many small commits."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, WriterProperties, write_deltalake

from .datasets import check_same_rows, connect, digest, file_of, telemetry
from .harness import OURS, RUST, Action, Bench, Row, agree, bytes_in, size_row, timed_row

ZSTD = WriterProperties(compression="ZSTD")


def duckdb_copy(reader: str, source: Path, out: Path) -> None:
    options = "FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION v2"
    connect().execute(f"COPY (FROM {reader}($source)) TO $out ({options})", {"source": str(source), "out": str(out)})


def parquet_writers(bench: Bench, source: Path) -> dict[str, Action]:
    """Each writes to its own name in the scratch folder."""
    out = bench.scratch

    def read() -> pa.Table:
        return pq.read_table(source, use_threads=False)

    return {
        "pyarrow": lambda: pq.write_table(read(), out / "pyarrow", compression="zstd"),
        "Polars": lambda: pl.scan_parquet(source).sink_parquet(out / "Polars", compression="zstd"),
        "DuckDB": partial(duckdb_copy, "read_parquet", source, out / "DuckDB"),
        "deltalake": lambda: write_deltalake(out / "deltalake", read(), writer_properties=ZSTD),
        RUST: bench.rust("write", source, out / RUST),
    }


def from_parquet(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        source, table = file_of(bench.data, name), bench.scratch / OURS
        peers = parquet_writers(bench, source)
        times = bench.against(partial(bench.lakekit, "write", table, source), peers, bench.fresh)
        if bench.check:
            check_same_rows(f"write of {name}", source, table)
        yield timed_row("Write from Parquet, zstd", name, *times, 2.5)
        smallest = min((bytes_in(bench.scratch / peer), peer) for peer in peers)
        yield size_row("Size of the files", name, bytes_in(table), smallest[::-1], 1 / 1.03)


def csv_writers(source: Path, out: Path) -> dict[str, Action]:
    return {
        "Polars": lambda: pl.scan_csv(source, try_parse_dates=True).sink_parquet(out / "Polars", compression="zstd"),
        "DuckDB": partial(duckdb_copy, "read_csv", source, out / "DuckDB"),
    }


def from_csv(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        source, table = file_of(bench.data, name, "csv"), bench.scratch / OURS
        write = partial(bench.lakekit, "write", table, source)
        times = bench.against(write, csv_writers(source, bench.scratch), bench.fresh)
        if bench.check:
            check_same_rows(f"CSV of {name}", bench.scratch / "DuckDB", table)
        yield timed_row("Write from CSV", name, *times, 1.5)


def with_two_threads(bench: Bench, *args: object) -> tuple[float, tuple[str, float]]:
    run = partial(bench.lakekit, *args, "--threads", every_core=True)
    return bench.against(partial(run, 2), {"one thread": partial(run, 1)}, lambda _: bench.fresh(OURS))


def two_threads(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        times = with_two_threads(bench, "scan", file_of(bench.data, name, "zstd"), "--format", "null")
        yield timed_row("Two threads, scan", name, *times, 1.7)
    weblog, where = file_of(bench.data, "weblog"), ["--where", "bytes < 10000"]
    times = with_two_threads(bench, "scan", weblog, *where, "--format", "null")
    yield timed_row("Two threads, filter in one row group", "weblog", *times, 1.7)
    for form, title in (("csv", "CSV"), ("jsonl", "JSON Lines")):
        write = ["write", bench.scratch / OURS, file_of(bench.data, "weblog", form), "--durability", "none"]
        yield timed_row(f"Two threads, from {title}", "weblog", *with_two_threads(bench, *write), 1.7, "without syncs")
    for name in bench.datasets:
        write = ["write", bench.scratch / OURS, file_of(bench.data, name)]
        two, (_, one) = with_two_threads(bench, *write, "--durability", "none")
        note = f"{one / two:.2f} without the syncs"
        yield timed_row("Two threads, write", name, *with_two_threads(bench, *write), 1.7, note)


def small_commits(bench: Bench) -> Iterator[Row]:
    rows, source = telemetry(30_000), bench.fresh("commits.parquet")
    pq.write_table(rows, source)
    ours, theirs = bench.scratch / OURS, bench.scratch / "deltalake"

    def append_with_deltalake() -> None:
        table = DeltaTable.create(theirs, rows.schema)
        for start in range(0, len(rows), 100):
            write_deltalake(table, rows.slice(start, 100), mode="append")

    append = partial(bench.lakekit, "write", ours, source, "--commit-every", 100)
    time, peer = bench.against(append, {"deltalake": append_with_deltalake}, bench.fresh)
    agree("small commits", digest(rows), digest(DeltaTable(ours).to_pyarrow_table()))
    agree("versions", 299, DeltaTable(ours).version())
    yield timed_row("300 commits of 100 rows", "telemetry", time, peer, 2.0, "lakekit syncs, deltalake does not")
