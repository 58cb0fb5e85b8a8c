"""Writing tables: in bulk, on two threads, and in many small commits."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
from deltalake import DeltaTable, WriterProperties, write_deltalake

from .datasets import check_same_rows, connect, digest, file_of, telemetry
from .harness import Action, Bench, Row, agree, bytes_in, size_row, timed_row

ZSTD = WriterProperties(compression="ZSTD")


def duckdb_copy(reader: str, source: Path, out: Path) -> None:
    options = "FORMAT parquet, COMPRESSION zstd, PARQUET_VERSION v2"
    connect().execute(f"COPY (FROM {reader}($source)) TO $out ({options})", {"source": str(source), "out": str(out)})


def parquet_writers(source: Path, out: Path) -> dict[str, Action]:
    return {
        "pyarrow": lambda: pq.write_table(pq.read_table(source, use_threads=False), out, compression="zstd"),
        "Polars": lambda: pl.scan_parquet(source).sink_parquet(out, compression="zstd"),
        "DuckDB": partial(duckdb_copy, "read_parquet", source, out),
        "deltalake": lambda: write_deltalake(out, pq.read_table(source, use_threads=False), writer_properties=ZSTD),
    }


def time_our_write(bench: Bench, source: Path, threads: int = 1, durability: str = "full") -> float:
    flags = ["--threads", str(threads), "--durability", durability]
    write = partial(bench.lakekit, "write", bench.scratch / "ours", source, *flags, every_core=threads > 1)
    return bench.best(write, partial(bench.fresh, "ours"))


def from_parquet(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        source, out = file_of(bench.data, name), bench.scratch / "theirs"
        ours = time_our_write(bench, source)
        if bench.check:
            check_same_rows(f"write of {name}", source, bench.scratch / "ours")
        times, sizes = [], []
        for peer, write in parquet_writers(source, out).items():
            times.append((bench.best(write, partial(bench.fresh, "theirs")), peer))
            sizes.append((bytes_in(out), peer))
        yield timed_row("Write from Parquet, zstd", name, ours, min(times)[::-1], 2.0)
        yield size_row("Size of the files", name, bytes_in(bench.scratch / "ours"), min(sizes)[::-1], 1 / 1.03)


def csv_writers(source: Path, out: Path) -> dict[str, Action]:
    return {
        "Polars": lambda: pl.scan_csv(source, try_parse_dates=True).sink_parquet(out, compression="zstd"),
        "DuckDB": partial(duckdb_copy, "read_csv", source, out),
    }


def from_csv(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        source, out = file_of(bench.data, name, "csv"), bench.scratch / "theirs"
        ours = time_our_write(bench, source)
        peer = bench.fastest(csv_writers(source, out), partial(bench.fresh, "theirs"))
        if bench.check:
            check_same_rows(f"CSV of {name}", out, bench.scratch / "ours")
        yield timed_row("Write from CSV", name, ours, peer, 1.5)


def two_threads(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        source = file_of(bench.data, name, "zstd")
        scan = partial(bench.lakekit, "scan", source, "--format", "null", "--threads", every_core=True)
        one, two = bench.best(partial(scan, 1)), bench.best(partial(scan, 2))
        yield timed_row("Two threads, scan", name, two, ("one thread", one), 1.7)
    for name in bench.datasets:
        one, two = (time_our_write(bench, file_of(bench.data, name), threads) for threads in (1, 2))
        unsynced = [time_our_write(bench, file_of(bench.data, name), threads, "none") for threads in (1, 2)]
        note = f"{unsynced[0] / unsynced[1]:.2f} without the syncs"
        yield timed_row("Two threads, write", name, two, ("one thread", one), 1.7, note)


def small_commits(bench: Bench) -> Iterator[Row]:
    rows, source = telemetry(30_000), bench.fresh("commits.parquet")
    pq.write_table(rows, source)
    ours, theirs = bench.scratch / "ours", bench.scratch / "theirs"

    def append_with_deltalake() -> None:
        table = DeltaTable.create(theirs, rows.schema)
        for start in range(0, len(rows), 100):
            write_deltalake(table, rows.slice(start, 100), mode="append")

    time = bench.best(
        partial(bench.lakekit, "write", ours, source, "--commit-every", 100), partial(bench.fresh, "ours")
    )
    peer = bench.fastest({"deltalake": append_with_deltalake}, partial(bench.fresh, "theirs"))
    agree("small commits", digest(rows), digest(DeltaTable(ours).to_pyarrow_table()))
    agree("versions", 299, DeltaTable(ours).version())
    yield timed_row("300 commits of 100 rows", "telemetry", time, peer, 2.0, "lakekit syncs, deltalake does not")
