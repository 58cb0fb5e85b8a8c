"""What the options that are off by default gain: mapped files, and the ALP encoding."""

from collections.abc import Iterator
from functools import partial

import pyarrow.parquet as pq

from .datasets import check_same_rows, file_of
from .harness import NO_TARGET, Bench, Row, bytes_in, size_row, timed_row
from .rewrites import stored
from .scans import exported, time_scan


def mapped(bench: Bench) -> Iterator[Row]:
    for name in bench.datasets:
        times = time_scan(bench, file_of(bench.data, name, "none"), "--map")
        yield timed_row("Full scan, uncompressed, `--map`", name, *times, NO_TARGET)


def alp(bench: Bench) -> Iterator[Row]:
    """On a temperature of two decimals, beside lakekit's default encoding with zstd."""
    source = stored(bench, "temp.parquet", pq.read_table(file_of(bench.data, "telemetry"), columns=["temp"]))
    usual, packed = bench.scratch / "zstd.parquet", bench.scratch / "alp.parquet"
    for title, codec in (("ALP", "none"), ("ALP with zstd", "zstd")):
        write = partial(bench.lakekit, "rewrite", source, packed, "--encoding", "temp=alp", "--compression", codec)
        times = bench.against(write, {"zstd": partial(bench.lakekit, "rewrite", source, usual)})
        yield timed_row(f"{title}, write", "`temp`", *times, NO_TARGET)
        ours, theirs = (partial(bench.lakekit, "scan", path, "--format", "null") for path in (packed, usual))
        yield timed_row(f"{title}, scan", "`temp`", *bench.against(ours, {"zstd": theirs}), NO_TARGET)
        yield size_row(f"{title}, size", "`temp`", bytes_in(packed), ("zstd", bytes_in(usual)), NO_TARGET)
        if bench.check:
            check_same_rows(title, source, exported(bench, packed))
