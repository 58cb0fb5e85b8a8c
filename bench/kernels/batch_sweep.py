#!/usr/bin/env python3
"""For each batch size: the speed of a scan of a Parquet file, and cachegrind's instructions and misses for each row."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path


def run(command: list[str]) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError:
        raise SystemExit(f"{command[0]} is missing; install or build it") from None
    if done.returncode != 0:
        raise SystemExit(done.stderr.strip())
    return done.stdout


def simulate(command: list[str], l1: int, l2: int) -> dict[str, int]:
    """Cachegrind has two levels, so its last one is given the size of the second."""
    with tempfile.NamedTemporaryFile("r") as out:
        caches = ["--cache-sim=yes", f"--D1={l1 << 10},8,64", f"--LL={l2 << 10},8,64"]
        tool = ["valgrind", "--tool=cachegrind", *caches, f"--cachegrind-out-file={out.name}"]
        run([*tool, *command])
        lines = dict(line.split(":", 1) for line in out if line.startswith(("events:", "summary:")))
    return dict(zip(lines["events"].split(), map(int, lines["summary"].split()), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench_batch_sweep, in the build folder")
    parser.add_argument("file", help="any Parquet file")
    parser.add_argument("--l1", type=int, default=32, help="KiB of first-level data cache to simulate")
    parser.add_argument("--l2", type=int, default=512, help="KiB of second-level cache to simulate")
    options = parser.parse_args()
    command = [str(options.program.resolve()), options.file]
    sweep = ["--benchmark_filter=^batch_rows/", "--benchmark_format=json", "--benchmark_min_time=0.2"]
    timings = json.loads(run([*command, *sweep]))
    start_up = simulate([*command, "--benchmark_list_tests"], options.l1, options.l2)
    print("| Batch rows | Million rows a second | Instructions a row | L1 misses a row | L2 misses a row |")
    print("| ---: | ---: | ---: | ---: | ---: |")
    for timing in timings["benchmarks"]:
        if timing.get("error_occurred"):
            raise SystemExit(timing["error_message"])
        rows = timing["items_per_second"] * timing["cpu_time"] / 1000
        if rows == 0:
            raise SystemExit(f"{options.file} has no rows")
        once = [f"--benchmark_filter=^{timing['name']}$", "--benchmark_min_time=0.000001"]
        counts = simulate([*command, *once], options.l1, options.l2)
        each = {event: (count - start_up[event]) / rows for event, count in counts.items()}
        print(
            f"| {timing['name'].split('/')[1]} | {timing['items_per_second'] / 1e6:.1f} | {each['Ir']:.0f} "
            f"| {each['D1mr'] + each['D1mw']:.2f} | {each['DLmr'] + each['DLmw']:.2f} |"
        )


if __name__ == "__main__":
    main()
