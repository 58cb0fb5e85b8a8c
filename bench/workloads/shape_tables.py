"""Operations on a table of strings."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

from .datasets import connect, digest, file_of
from .harness import OURS, Action, Bench, Row, agree, timed_row, with_mean
from .rewrites import stored
from .scans import exported
from .shape_writes import UNSYNCED
from .shapes import weblog
from .writes import ZSTD

THEIRS = "deltalake"


def check_both_tables(bench: Bench, title: str) -> None:
    if bench.check:
        agree(title, *(digest(DeltaTable(bench.scratch / engine).to_pyarrow_table()) for engine in (OURS, THEIRS)))


def change(
    bench: Bench, title: str, bases: tuple[Path, Path], ours: Sequence[object], theirs: Callable[[DeltaTable], object]
) -> Row:
    """Times one command and its twin in deltalake, each on a new copy of its own base."""
    command = partial(bench.lakekit, ours[0], bench.scratch / OURS, *ours[1:])
    peers = {THEIRS: lambda: theirs(DeltaTable(bench.scratch / THEIRS))}
    times = bench.against(command, peers, lambda engine: bench.fresh(engine, bases[engine != OURS]))
    check_both_tables(bench, title)
    return timed_row(title, "weblog", *times, 1)


def small_files(bench: Bench, source: Path) -> Iterator[Row]:
    table = bench.fresh("small")
    table.mkdir()
    rows = pq.read_table(source)
    for number in range(2000):
        pq.write_table(rows.slice(number * 500, 500), table / f"{number}.parquet")
    bench.lakekit("convert", table)
    duck, files = connect(), str(table / "*.parquet")
    peers: dict[str, Action] = {
        THEIRS: lambda: DeltaTable(table).to_pyarrow_dataset().to_table(use_threads=False),
        "Polars": partial(pl.read_parquet, files),
        "DuckDB": lambda: duck.execute("EXPLAIN ANALYZE FROM read_parquet(?)", [files]).fetchall(),
    }
    if bench.check:
        agree("small files", digest(rows), digest(str(exported(bench, table))))
    times = bench.against(partial(bench.lakekit, "scan", table, "--format", "null"), peers)
    yield timed_row("Scan 2,000 small files", "weblog", *times, 1, "Polars and DuckDB read no log")
    title = "Compact 2,000 small files"
    yield change(bench, title, (table, table), ["optimize"], lambda it: it.optimize.compact(writer_properties=ZSTD))


def row_changes(bench: Bench, source: Path) -> Iterator[Row]:
    rows, bases = pq.read_table(source), (bench.fresh("our-base"), bench.fresh("their-base"))
    bench.lakekit("write", bases[0], source)
    write_deltalake(bases[1], rows, writer_properties=ZSTD)
    where = "bytes BETWEEN 500000 AND 509999"
    yield change(bench, "Delete 1%", bases, ["delete", "--where", where], lambda it: it.delete(where, ZSTD))
    update = partial(DeltaTable.update, updates={"bytes": "bytes + 1"}, writer_properties=ZSTD)
    yield change(bench, "Update one column", bases, ["update", "--set", "bytes = bytes + 1"], update)

    keys = rows.take(np.random.default_rng(2).choice(len(rows), len(rows) // 100, replace=False))
    changes = weblog(len(keys), seed=3).set_column(0, "address", keys["address"]).set_column(1, "url", keys["url"])

    def merge(table: DeltaTable) -> None:
        merger = table.merge(changes, "t.address = s.address AND t.url = s.url", "s", "t", writer_properties=ZSTD)
        merger.when_matched_update_all().when_not_matched_insert_all().execute()

    bench.lakekit("write", bench.fresh("our-base"), source, "--key", "address,url", "--table-type", "cow")
    upsert = ["upsert", stored(bench, "changes.parquet", changes), *UNSYNCED]
    yield change(bench, "Upsert 1% on two text keys", bases, upsert, merge)


def partitions(bench: Bench, source: Path) -> Row:
    rows = pq.read_table(source)
    parted = stored(bench, "parted.parquet", rows.append_column("part", pa.array(rows["visitor"].to_numpy() % 500)))

    def with_deltalake() -> None:
        read = pq.read_table(parted, use_threads=False)
        write_deltalake(bench.scratch / THEIRS, read, partition_by=["part"], writer_properties=ZSTD)

    write = partial(bench.lakekit, "write", bench.scratch / OURS, parted, "--partition-by", "part", *UNSYNCED)
    times = bench.against(write, {THEIRS: with_deltalake}, bench.fresh)
    check_both_tables(bench, "partitions")
    return timed_row("Write 500 partitions", "weblog", *times, 1)


def table_rows(bench: Bench) -> Iterator[Row]:
    if "weblog" in bench.datasets:
        source = file_of(bench.data, "weblog")
        yield from small_files(bench, source)
        yield from row_changes(bench, source)
        yield partitions(bench, source)


def operations(bench: Bench) -> Iterator[Row]:
    return with_mean("Tables", 2.5, table_rows(bench))
