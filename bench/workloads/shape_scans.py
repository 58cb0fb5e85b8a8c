"""Scans and filters of strings, lists, many columns and odd types."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .datasets import digest, file_of
from .harness import Bench, Row, agree, timed_row, with_mean
from .scans import Filter, between, equal, exported, readers, time_filter, time_scan


def scan_rows(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        yield timed_row("Scan, Snappy", name, *time_scan(bench, file_of(bench.data, name)), 1)
    if "weblog" in bench.datasets:
        for form, title in (("none", "uncompressed"), ("v2", "DuckDB's v2 encodings")):
            yield timed_row(f"Scan, {title}", "weblog", *time_scan(bench, file_of(bench.data, "weblog", form)), 1)
    if "wide" in bench.datasets:
        path, columns = file_of(bench.data, "wide"), ["c7", "c1000", "c1990"]
        flags = ["--columns", ",".join(columns)]
        agree("three columns", digest(pq.read_table(path, columns=columns)), digest(str(exported(bench, path, *flags))))
        ours = partial(bench.lakekit, "scan", path, *flags, "--format", "null")
        yield timed_row("Scan of three columns", "wide", *bench.against(ours, readers(bench, path, columns)), 1)


def scan(bench: Bench) -> Iterator[Row]:
    return with_mean("Scans", 2.0, scan_rows(bench))


def weblog_filters(rows: pa.Table) -> dict[str, Filter]:
    size, visitor, message = pc.field("bytes"), pc.field("visitor"), pc.field("message")
    visitors = rows["visitor"].to_numpy()[:: len(rows) // 1000].tolist()
    wanted = rows["message"][len(rows) // 2].as_py().lower()
    return {
        "1% of rows": between("bytes", 500_000, 509_999),
        "50% of rows": between("bytes", 250_000, 749_999),
        "AND": between("bytes", 500_000, 599_999) & equal("method", "POST"),
        "OR": between("bytes", 500_000, 504_999) | between("status", 500, 500),
        "LIKE": Filter("message LIKE '%timeout%'", pc.match_substring(message, "timeout")),
        "string equality": equal("url", rows["url"][len(rows) // 2].as_py()),
        "lower()": Filter(f"lower(message) = '{wanted}'", pc.utf8_lower(message) == wanted),
        "IN with 1,000 values": Filter(f"visitor IN ({', '.join(map(str, visitors))})", visitor.isin(visitors)),
        "arithmetic": Filter("bytes * 1000000 + visitor < 140000000000", size * 1_000_000 + visitor < 140_000_000_000),
    }


def filters_of(bench: Bench, name: str) -> dict[str, Filter]:
    if name == "weblog":
        return weblog_filters(pq.read_table(file_of(bench.data, name)))
    if name == "mixed":
        bound = pa.scalar(Decimal("980000000.5"), pa.decimal128(38, 4))
        return {"a wide decimal": Filter("amount > 980000000.5", pc.field("amount") > bound)}
    return {"nested columns out": between("id", 500_000, 509_999)} if name == "nested" else {}


def filter_rows(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        for title, where in filters_of(bench, name).items():
            yield timed_row(f"Filter, {title}", name, *time_filter(bench, file_of(bench.data, name), where), 1)


def filters(bench: Bench) -> Iterator[Row]:
    return with_mean("Filters", 2.0, filter_rows(bench))
