#!/usr/bin/env python3
"""Measures size, compile time, memory and growth, and prints them as a Markdown table.

Needs GNU time, a static libzstd, and for its data DuckDB. The memory rows use about 4 GB of scratch space.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import sizes

ROOT = Path(__file__).resolve().parents[2]
MIB = 1 << 20
LIMIT_MIB = 64

Words = Sequence[object]


@dataclass
class Row:
    measure: str
    value: float
    most: float | None
    unit: str

    def markdown(self) -> str:
        if self.most is None:
            return f"| {self.measure} | {self.value:,.2f}{self.unit} | | |"
        verdict = "met" if self.value <= self.most else "**missed**"
        return f"| {self.measure} | {self.value:,.2f}{self.unit} | {self.most:.3g}{self.unit} | {verdict} |"


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str


@dataclass
class Bench:
    build: Path
    scratch: Path
    programs: list[sizes.Built]

    def run(self, *words: object, keep_output: bool = False) -> Run:
        """GNU time starts the program, since a child of Python would inherit Python's peak memory."""
        usage = self.scratch / "usage"
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%U %S %M", "-o", str(usage), *map(str, words)],
            stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
            cwd=self.scratch,
            text=True,
            check=True,
        )
        seconds = time.perf_counter() - start
        user, system, kib = map(float, usage.read_text().split())
        return Run(seconds, user + system, kib / 1024, done.stdout or "")

    def lakekit(self, *words: object) -> Run:
        return self.run(self.build / "lakekit", *words, "--quiet")

    def logger(self, table: str, commits: int) -> Run:
        return self.run(self.build / "small-logger", table, commits, keep_output=True)

    def make_rows(self, name: str, rows: int, every: int = 1) -> None:
        """About 45 bytes a row that no codec shrinks. With `every`, only one id in so many, and other values."""
        query = f"""SELECT i AS id, (i % 2000)::INT AS shard, (hash(i, 1) % 100000)::INT AS x,
                           (hash(i, 2) % 100000)::INT AS y, hash(i, {every}, 3) / 7 AS level, md5(i::TEXT) AS a,
                           md5(i || 'b') AS b FROM range(0, {rows}, {every}) AS t(i)"""
        duckdb.connect(config={"threads": 1}).execute(f"COPY ({query}) TO '{self.scratch / name}'")

    def remove(self, *tables: str) -> None:
        for table in tables:
            shutil.rmtree(self.scratch / table, ignore_errors=True)


def program(bench: Bench) -> Iterator[Row]:
    def build(program: sizes.Program) -> sizes.Built:
        return sizes.build(program, bench.build / f"small-{program.source.stem}")

    built = {program: build(program) for program in sizes.PROGRAMS}
    bench.programs += built.values()
    writer, appender, table = built[sizes.WRITER], built[sizes.APPENDER], built[sizes.TABLE]
    yield Row("Stripped program that writes a Parquet file, `-Os`, no zstd", writer.size / 1e3, 140, " KB")
    yield Row("One that logs through `Appender`, no zstd", appender.size / 1e3, 300, " KB")
    yield Row("Compiling it, against the next", appender.cpu_seconds / table.cpu_seconds, 0.33, "x")
    yield Row("One that appends and scans through `Table`, static zstd", table.size / 1e6, 1.3, " MB")
    yield Row("Compiling it, header-only", table.cpu_seconds, 50, " s")
    once = sizes.compile_seconds(sizes.TABLE, "-DLAKEKIT_COMPILE_ONCE", "-c", "-o", bench.scratch / "logger.o")
    yield Row("Compiling it, compile-once mode", once, 3, " s")


def commits(bench: Bench) -> Iterator[Row]:
    """Uses the program that `program` has built."""
    few, many = bench.logger("few", 1000), bench.logger("many", 10_000)
    samples = [[int(word) for word in line.split()] for line in many.output.splitlines()[:-1]]
    micros = [sample[1] for sample in samples]
    yield Row("Its peak memory over 10,000 commits and a scan", many.peak_mib, 16, " MiB")
    yield Row("Its peak memory after 1,000 commits, before the scan", samples[999][2] / 1024, 16, " MiB")
    yield Row("Its peak memory after 10,000 commits, before the scan", samples[-1][2] / 1024, 16, " MiB")
    slowdown = statistics.median(micros[-100:]) / statistics.median(micros[50:150])
    yield Row("Commit 10,000 against commit 100, medians of 100", slowdown, 2, "x")
    yield Row("Ten times the commits: that program", many.seconds / few.seconds, 12, "x")
    readers: list[Words] = [["info"], ["history"], ["scan", "--format", "null"], ["changes", "--format", "null"]]
    for words in readers:
        small, large = (min(bench.lakekit(*words, table).seconds for _ in range(3)) for table in ("few", "many"))
        yield Row(f"Ten times the commits: `{words[0]}`", large / small, 12, "x")


def week(bench: Bench) -> Iterator[Row]:
    """The program prints a line for each half day, and fails unless size, memory and time level off."""
    subprocess.run(["meson", "compile", "-C", bench.build, "week"], stdout=subprocess.DEVNULL, check=True)
    lines = bench.run(bench.build / "bench/footprint/week", "week", keep_output=True).output.splitlines()
    halves = [[float(word) for word in line.split()] for line in lines[1:-2]]
    for name, column, most in (("folder size", 1, 1.2), ("peak memory", 2, 1.2), ("time of an append", 3, 2)):
        growth = halves[-1][column] / halves[len(halves) // 4 * 2 + 1][column]  # both without an outage
        yield Row(f"A simulated week: {name}, at its end against its middle", growth, most, "x")
    yield Row("A simulated week: peak memory", halves[-1][2], 16, " MiB")


def logger(bench: Bench) -> Iterator[Row]:
    """The program prints a line for SQLite, one for lakekit, and one for lakekit with its link down."""
    subprocess.run(["meson", "compile", "-C", bench.build, "beside_sqlite"], stdout=subprocess.DEVNULL, check=True)
    output = bench.run(bench.build / "bench/footprint/beside_sqlite", "logger", keep_output=True).output
    sqlite, *ours = [[float(word) for word in line.split()[1:]] for line in output.splitlines()[1:]]
    yield Row("The logger: syncs for each append", max(run[0] for run in ours), 1.05, "")
    for name, column, most in (
        ("bytes sent to the device", 1, 1 / 3),
        ("disk used after ten minutes", 2, 1 / 4),
        ("append time, 99th percentile", 4, 1),
        ("time to read ten minutes of one sensor", 5, 1 / 5),
    ):
        yield Row(f"The logger: {name}, against SQLite", max(run[column] for run in ours) / sqlite[column], most, "x")


def operations() -> dict[str, Words]:
    """In order, on `rows.parquet` and `some.parquet`. The table `u` has 2,000 partitions."""
    return {
        "`write`": ["write", "t", "rows.parquet"],
        "`scan`": ["scan", "t", "--format", "null"],
        "`scan` to CSV": ["scan", "t", "--output", "rows.csv"],
        "`write` from CSV, with a key": ["write", "k", "rows.csv", "--key", "id"],
        "`upsert` of 1%": ["upsert", "k", "some.parquet"],
        "`changes`, derived": ["changes", "k", "--from", "1", "--format", "null"],
        "`update`": ["update", "t", "--set", "y = y + 1"],
        "`write` into partitions": ["write", "u", "rows.parquet", "--partition-by", "shard"],
        "`delete`": ["delete", "t", "--where", "x < 1000"],
        "`alter`, adding a constraint": ["alter", "t", "--add-constraint", "c=x + y >= 0"],
        "`optimize --zorder`": ["optimize", "t", "--zorder", "x,y"],
        "`verify --deep`": ["verify", "t", "--deep"],
        "`sync`": ["sync", "u", "copy"],
        "`checkpoint`": ["checkpoint", "u"],
        "`index`": ["index", "u"],
        "`restore`": ["restore", "t", "--version", "0"],
        "`vacuum`": ["vacuum", "t", "--retain", "0s", "--force"],
    }


def run_operations(bench: Bench, rows: int, *flags: object) -> Iterator[tuple[str, Run]]:
    bench.remove("t", "k", "u", "copy")
    bench.make_rows("rows.parquet", rows)
    bench.make_rows("some.parquet", rows, every=100)
    for name, words in operations().items():
        yield name, bench.lakekit(*words, *flags)


def memory(bench: Bench) -> Iterator[Row]:
    for name, run in run_operations(bench, 15_000_000, "--memory-limit", f"{LIMIT_MIB}MiB"):
        if name == "`write`":
            stored = sum(file.stat().st_size for file in (bench.scratch / "t").glob("*.parquet"))
            assert stored >= 10 * LIMIT_MIB * MIB, f"the table has only {stored} bytes"
        yield Row(f"Peak memory under a {LIMIT_MIB} MiB limit: {name}", run.peak_mib, LIMIT_MIB * 1.25, " MiB")


def rows(bench: Bench) -> Iterator[Row]:
    def seconds(count: int) -> dict[str, float]:
        """Some of these runs take a tenth of a second, so the best of three counts for what changes nothing."""
        best = {}
        for name, run in run_operations(bench, count):
            words = operations()[name]
            repeats = 2 if words[0] in ("scan", "changes", "verify") else 0
            best[name] = min([run.seconds, *(bench.lakekit(*words).seconds for _ in range(repeats))])
        return best

    small, large = seconds(400_000), seconds(4_000_000)
    for name in small:
        yield Row(f"Ten times the rows: {name}", large[name] / small[name], 12, "x")


def files(bench: Bench) -> Iterator[Row]:
    def seconds(count: int) -> dict[str, float]:
        bench.remove("f")
        bench.make_rows("rows.parquet", count)
        steps: list[Words] = [
            ["write", "f", "rows.parquet", "--partition-by", "id"],
            ["scan", "f", "--format", "null"],
            ["files", "f"],
            ["checkpoint", "f"],
            ["delete", "f", "--where", "x < 50000"],
            ["vacuum", "f", "--retain", "0s", "--force"],
        ]
        return {str(words[0]): bench.lakekit(*words).seconds for words in steps}

    small, large = seconds(1000), seconds(10_000)
    for name in small:
        yield Row(f"Ten times the files: `{name}`", large[name] / small[name], 12, "x")


def main() -> None:
    groups: dict[str, Callable[[Bench], Iterator[Row]]] = {
        group.__name__: group for group in (program, commits, logger, week, memory, rows, files)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the meson build folder")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to measure (default: --build)")
    parser.add_argument("--only", nargs="+", choices=list(groups), default=list(groups))
    options = parser.parse_args()
    build = options.build.resolve()
    print("| Measure | Result | At most | |\n| --- | ---: | ---: | --- |")
    programs: list[sizes.Built] = []
    for name in options.only:
        with tempfile.TemporaryDirectory(dir=(options.scratch or build).resolve()) as scratch:
            for row in groups[name](Bench(build, Path(scratch), programs)):
                print(row.markdown(), flush=True)
    if programs:
        print("", *sizes.markdown(programs), sep="\n")


if __name__ == "__main__":
    main()
