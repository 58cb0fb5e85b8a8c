"""Decoding Elias codes beside sdsl, which the same program calls, so the compiler flags are the same."""

import json
import statistics
import subprocess
from collections.abc import Iterator

from .harness import Bench, Row


def decode(bench: Bench) -> Iterator[Row]:
    program = bench.program("bench/kernels/bench_elias")
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.05", f"--benchmark_repetitions={bench.runs}"]
    output = subprocess.run([program, *flags], capture_output=True, text=True, check=True).stdout
    speeds: dict[tuple[str, str], dict[str, float]] = {}
    for run in json.loads(output)["benchmarks"]:
        if run.get("error_occurred"):
            raise RuntimeError(f"{run['name']}: {run['error_message']}")
        if run["run_type"] == "iteration":
            code, sample, decoder = run["name"].split("/")
            by_sample = speeds.setdefault((code, decoder), {})
            by_sample[sample] = max(by_sample.get(sample, 0), run["items_per_second"] / 1e6)
    if ("gamma", "sdsl") not in speeds:
        raise RuntimeError("sdsl was not found; install libsdsl-dev and set the build up again")

    for decoder, title, target in (("single", "one stream", 1.5), ("interleaved", "interleaved", 2.5)):
        for code in ("gamma", "delta"):
            ours, theirs = speeds[code, decoder], speeds[code, "sdsl"]
            mine, other = (statistics.geometric_mean(side.values()) for side in (ours, theirs))
            least, sample = min((ours[name] / theirs[name], name) for name in ours)
            data, note = f"{len(ours)} distributions", f"geometric mean; least {least:.2f}, on {sample}"
            yield Row(
                f"Elias {code}, {title}",
                data,
                f"{mine:.0f} M/s",
                "sdsl",
                f"{other:.0f} M/s",
                mine / other,
                target,
                note,
            )
