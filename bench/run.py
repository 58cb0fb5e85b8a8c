#!/usr/bin/env python3
"""Times lakekit beside its peers, checks that the answers agree, and prints the ratios."""

import argparse
import importlib
import multiprocessing
import os
import platform
import resource
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

from workloads import report
from workloads.harness import Bench, Row, cpu_time

ROOT = Path(__file__).resolve().parents[1]
WORKLOADS = {
    "scan": "scans.scan",
    "filter": "scans.rare_rows",
    "write": "writes.from_parquet",
    "csv": "writes.from_csv",
    "commits": "writes.small_commits",
    "open": "logs.open_tables",
    "upsert": "rewrites.upsert",
    "merge": "rewrites.merge",
    "summarize": "questions.group_by",
    "newest": "questions.newest_rows",
    "zorder": "rewrites.zorder",
    "hudi": "merge_on_read.scan",
    "elias": "elias.decode",
    "threads": "writes.two_threads",
    "mapped": "options.mapped",
    "alp": "options.alp",
    "shape-scan": "shape_scans.scan",
    "shape-filter": "shape_scans.filters",
    "shape-write": "shape_writes.from_parquet",
    "shape-text": "shape_writes.text",
    "shape-table": "shape_tables.operations",
}
DATASETS = ["telemetry", "lineitem", "flights", "weblog", "nested", "vectors", "wide", "mixed"]
MEMORY_CAP = 14 << 30
SECONDS_CAP = 1800


def run_workload(name: str, bench: Bench) -> list[Row]:
    """Runs in a process of its own, on one core, which the peers see as they load."""
    os.sched_setaffinity(0, {max(bench.cores)})
    os.environ.update(POLARS_MAX_THREADS="1", RAYON_NUM_THREADS="1", TOKIO_WORKER_THREADS="1", OMP_NUM_THREADS="1")
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    signal.alarm(SECONDS_CAP)
    module, function = WORKLOADS[name].split(".")
    rows = []
    for row in getattr(importlib.import_module(f"workloads.{module}"), function)(bench):
        print(report.markdown(row), flush=True)
        rows.append(row)
    return rows


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    peers = ", ".join(f"{peer} {version(peer)}" for peer in ("pyarrow", "polars", "duckdb", "deltalake"))
    return f"{cpu}, {os.cpu_count()} cores; LAKEKIT_SIMD={os.environ.get('LAKEKIT_SIMD', '(best)')}; {peers}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the meson build folder")
    parser.add_argument("--data", type=Path, help="where the data sets are kept, about 4 GB (default: in --build)")
    parser.add_argument("--only", nargs="+", choices=[*WORKLOADS, "footprint"], default=[*WORKLOADS, "footprint"])
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=DATASETS)
    parser.add_argument("--runs", type=int, default=3, help="rounds, each of up to three runs; a quick row gets more")
    parser.add_argument("--no-check", action="store_true", help="leave out the slow comparisons of every value")
    parser.add_argument("--chart", type=Path, help="also draw the ratios in this SVG file")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    build = options.build.resolve()
    data = (options.data or build / "bench-data").resolve()
    data.mkdir(parents=True, exist_ok=True)
    print(describe_machine(), report.HEADER, sep="\n\n", flush=True)
    rows = []
    for name in filter(WORKLOADS.__contains__, options.only):
        with (
            tempfile.TemporaryDirectory(dir=data) as scratch,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            cores, check = os.sched_getaffinity(0), not options.no_check
            kinds, clock = (DATASETS[3:], cpu_time) if name.startswith("shape-") else (DATASETS[:3], time.perf_counter)
            datasets = [dataset for dataset in options.datasets if dataset in kinds]
            bench = Bench(build, data, Path(scratch), datasets, options.runs, check, cores, clock)
            rows += process.submit(run_workload, name, bench).result()
    if options.chart:
        options.chart.write_text(report.chart(rows))
    if "footprint" in options.only:
        print(flush=True)
        subprocess.run([sys.executable, ROOT / "bench/footprint/measure.py", "--build", build], check=True)


if __name__ == "__main__":
    main()
