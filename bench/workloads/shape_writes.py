"""Writing strings, lists, many columns and odd types, and turning them into text and back."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq

from .datasets import check_same_rows, connect, digest, file_of
from .harness import OURS, Action, Bench, Row, agree, bytes_in, size_row, timed_row, with_mean
from .writes import csv_writers, duckdb_copy, parquet_writers

UNSYNCED = ("--durability", "none")


def write_rows(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        source, table = file_of(bench.data, name), bench.scratch / OURS
        peers = parquet_writers(bench, source)
        quickest = partial(pl.scan_parquet(source).sink_parquet, compression="zstd", compression_level=1)
        peers["Polars"] = partial(quickest, bench.scratch / "Polars")
        times = bench.against(partial(bench.lakekit, "write", table, source, *UNSYNCED), peers, bench.fresh)
        if bench.check:
            check_same_rows(f"write of {name}", source, table)
        yield timed_row("Write with zstd", name, *times, 1)
        yield size_row(
            "Size of the files", name, bytes_in(table), ("Polars", bytes_in(bench.scratch / "Polars")), 1 / 1.03
        )


def from_parquet(bench: Bench) -> Iterator[Row]:
    return with_mean("Writes", 1.6, write_rows(bench))


def printers(source: Path, form: str, out: Path) -> dict[str, Action]:
    def with_duckdb() -> None:
        sql = f"COPY (FROM read_parquet($source)) TO $out (FORMAT {'csv' if form == 'csv' else 'json'})"
        connect().execute(sql, {"source": str(source), "out": str(out / "DuckDB")})

    if form == "jsonl":
        return {"Polars": lambda: pl.scan_parquet(source).sink_ndjson(out / "Polars"), "DuckDB": with_duckdb}
    return {
        "Polars": lambda: pl.scan_parquet(source).sink_csv(out / "Polars"),
        "DuckDB": with_duckdb,
        "pyarrow": lambda: pyarrow.csv.write_csv(pq.read_table(source, use_threads=False), out / "pyarrow"),
    }


def json_writers(source: Path, out: Path) -> dict[str, Action]:
    return {
        "Polars": lambda: pl.scan_ndjson(source).sink_parquet(out / "Polars", compression="zstd"),
        "DuckDB": partial(duckdb_copy, "read_json", source, out / "DuckDB"),
    }


def parsed(path: Path, form: str, schema: pa.Schema) -> pa.Table:
    if form == "csv":
        return pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=schema))
    return pyarrow.json.read_json(path, parse_options=pyarrow.json.ParseOptions(explicit_schema=schema))


def text_rows(bench: Bench) -> Iterator[Row]:
    ours = bench.scratch / OURS
    for name, form, title in (
        ("weblog", "csv", "CSV"),
        ("weblog", "jsonl", "JSON Lines"),
        ("nested", "jsonl", "JSON Lines"),
    ):
        if name not in bench.datasets:
            continue
        source, lines = file_of(bench.data, name), file_of(bench.data, name, form)
        printing = partial(bench.lakekit, "scan", source, "--format", form, "--output", ours)
        times = bench.against(printing, printers(source, form, bench.scratch), bench.fresh)
        if bench.check:
            agree(f"{name} as {title}", digest(str(source)), digest(parsed(ours, form, pq.read_schema(source))))
        yield timed_row(f"To {title}", name, *times, 1)

        peers = (csv_writers if form == "csv" else json_writers)(lines, bench.scratch)
        times = bench.against(partial(bench.lakekit, "write", ours, lines, *UNSYNCED), peers, bench.fresh)
        if bench.check:
            check_same_rows(f"{name} from {title}", bench.scratch / "DuckDB", ours)
        yield timed_row(f"From {title}", name, *times, 1)


def text(bench: Bench) -> Iterator[Row]:
    return with_mean("Text", 1.8, text_rows(bench))
