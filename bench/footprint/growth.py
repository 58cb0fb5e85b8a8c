#!/usr/bin/env python3
"""Runs each command at one and ten times the rows, columns, cell size, partitions, files and commits.

It prints a Markdown table. A cell has the ratio of the CPU times, and the peak resident size in MiB of the larger job
under a memory limit. A ratio over 12, or a peak over the limit plus 8 MiB, is a miss: it is in bold, and the exit code
is 1. Needs GNU time.
"""

import argparse
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MOST_RATIO = 12
ALLOWANCE_MIB = 8
SHORTEST_SECONDS = 0.004  # a shorter time is mostly noise, so it counts as this
LONGEST_SECONDS = 20


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int = 0
    """Beside `id`, `part`, `number` and `text`."""
    cell: int = 20
    repeated: bool = False
    """Every row has the same text, which a dictionary holds once."""
    partitions: int = 0
    files: int = 0
    commits: int = 0


# Each shape at its smaller size, and the measures that grow.
AXES = {
    "rows": (Shape(rows=25_000), ["rows"]),
    "columns": (Shape(rows=8, columns=500), ["columns"]),
    "cell": (Shape(rows=24, cell=100_000), ["cell"]),
    "repeats": (Shape(rows=1000, cell=4000, repeated=True), ["cell"]),
    "partitions": (Shape(rows=200, partitions=100), ["rows", "partitions"]),
    "files": (Shape(rows=200, files=100), ["rows", "files"]),
    "commits": (Shape(rows=200, commits=100), ["rows", "commits"]),
}

# `t` is a fresh copy of the table. Of commands joined by `;`, the last is measured.
DELETE = "delete t --where 'number = 1'"
JOBS = {
    "write": "write new {csv} {layout}",
    "write --key": "write new {csv} {layout} --key id",
    "write, JSON Lines": "write new {jsonl} {layout}",
    "write, append": "write t {csv} --durability none",
    "write --journal": "write t {csv} --journal --durability none",
    "scan": "scan t",
    "scan, JSON Lines": "scan t --format jsonl",
    "scan, table": "scan t --format table",
    "scan --columns": "scan t --columns {names} --format null",
    "scan --where": "scan t --where {tests} --format null",
    "scan --order-by": "scan t --order-by 'text, number' --format null",
    "summarize": "summarize t --by text,part {sums}",
    "info": "info t",
    "files": "files t --bounds",
    "history": "history t",
    "changes": f"{DELETE}; changes t --from 0 --format null",
    "alter": "alter t --rename-column number=n --add-column 'more int' --add-constraint 'sane=id >= 0'",
    "upsert": "upsert t {csv} --key id --durability none",
    "upsert --partial": "upsert t {jsonl} --key id --partial --durability none",
    "merge": "merge t {csv} --on 't.id = s.id' --when 'MATCHED THEN UPDATE SET *' --durability none",
    "delete": DELETE,
    "update": "update t --set 'number = number + 1'",
    "optimize": "optimize t",
    "optimize --zorder": "optimize t --zorder id,number",
    "index": "index t",
    "checkpoint": "checkpoint t",
    "vacuum": f"{DELETE}; vacuum t --retain 0s --force",
    "upkeep": "upkeep t",
    "restore": f"{DELETE}; restore t --version 0",
    "savepoint": "savepoint t kept",
    "verify": "verify t --deep",
    "repair": "repair t",
    "sync": "sync t new",
    "sync, to Hudi": "sync t new --target-format hudi",
    "convert": "convert bare",
    "manifest": "manifest t",
    "inspect": "inspect {parquet} --show pages",
    "rewrite": "rewrite t new",
}


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    complaint: str
    """Empty if the command succeeded."""


def link_tree(source: Path, target: Path) -> None:
    """lakekit never changes a file in place, so links are as good as copies."""
    subprocess.run(["cp", "-al", source, target], check=True)


class Fixture:
    """A table of one shape, with the text that it was made from."""

    def __init__(self, lakekit: Path, shape: Shape, folder: Path) -> None:
        self.lakekit = lakekit
        self.folder = folder
        folder.mkdir()
        names = ["id", "part", "number", "text"] + [f"c{index}" for index in range(shape.columns)]
        numbers = ["number", *names[4:]]
        layout = ["--durability", "none"]
        if shape.partitions:
            layout += ["--partition-by", "part"]
        if shape.commits:
            layout += ["--commit-every", str(shape.rows // shape.commits)]
        self.words = {
            "{csv}": [str(folder / "csv")],
            "{jsonl}": [str(folder / "rows.jsonl")],
            "{parquet}": [str(folder / "rows.parquet")],
            "{layout}": layout,
            "{names}": [",".join(names)],
            "{tests}": [" AND ".join(f"{name} <> 5" for name in numbers)],
            "{sums}": [f"--compute=sum({name})" for name in numbers],
        }
        self.write_csv(shape, names)
        self.write_table(shape)
        self.prepare("scan table --output rows.jsonl", folder)
        self.prepare("rewrite table rows.parquet", folder)

    def write_csv(self, shape: Shape, names: list[str]) -> None:
        chance = random.Random(1)
        same = chance.randbytes(shape.cell // 2).hex()
        files = shape.files or 1
        (self.folder / "csv").mkdir()
        for file in range(files):
            with (self.folder / "csv" / f"{file}.csv").open("w") as out:
                print(*names, sep=",", file=out)
                for row in range(file, shape.rows, files):
                    text = same if shape.repeated else chance.randbytes(shape.cell // 2).hex()
                    part = row % (shape.partitions or shape.files or 7)
                    rest = (chance.randrange(100) for _ in range(shape.columns))
                    print(row, part, row % 3, "x" + text, *rest, sep=",", file=out)

    def write_table(self, shape: Shape) -> None:
        table, bare = self.folder / "table", self.folder / "bare"
        if not shape.files:
            self.prepare("write table {csv} {layout}", self.folder)
            link_tree(table, bare)
            shutil.rmtree(bare / "_delta_log")
            shutil.rmtree(bare / "_lakekit", ignore_errors=True)
            return
        # Many files in one commit and no partitions: split the rows by a column, and gather the files.
        (self.folder / "bare").mkdir()
        self.prepare("scan {csv} --output all.parquet", self.folder)
        self.prepare("write split all.parquet {layout} --partition-by part", self.folder)
        for number, file in enumerate((self.folder / "split").glob("part=*/*.parquet")):
            file.rename(bare / f"{number}.parquet")
        link_tree(bare, table)
        self.prepare("convert table", self.folder)
        self.prepare("alter table --add-column 'part long'", self.folder)

    def run(self, command: str, folder: Path, flags: Iterable[str] = ()) -> Run:
        words = [part for word in shlex.split(command) for part in self.words.get(word, [word])]
        # A child of this process would start with Python's own peak, so GNU time stands between.
        timed = ["time", "-o", "peak", "-f", "%M", "timeout", str(LONGEST_SECONDS), str(self.lakekit)]
        with (folder / "errors").open("w+") as errors:
            child = subprocess.Popen(
                [*timed, *words, "--quiet", *flags], cwd=folder, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            complaint = (errors.read().strip() or f"exit code {child.returncode}") if status else ""
        return Run(usage.ru_utime + usage.ru_stime, int((folder / "peak").read_text().split()[-1]) / 1024, complaint)

    def prepare(self, command: str, folder: Path) -> None:
        if complaint := self.run(command, folder).complaint:
            sys.exit(f"{command}: {complaint}")

    def measure(self, job: str, flags: Iterable[str] = ()) -> Run:
        *steps, last = job.split("; ")
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            folder = Path(name)
            if "t" in last.split():
                link_tree(self.folder / "table", folder / "t")
            if "bare" in last.split():
                link_tree(self.folder / "bare", folder / "bare")
            for step in steps:
                self.prepare(step, folder)
            return self.run(last, folder, flags)


@dataclass(frozen=True)
class Growth:
    small: Run
    large: Run
    limited: Run
    limit_mib: int

    @property
    def ratio(self) -> float:
        return max(self.large.seconds, SHORTEST_SECONDS) / max(self.small.seconds, SHORTEST_SECONDS)

    @property
    def refused(self) -> bool:
        return "memory limit" in self.limited.complaint

    @property
    def failure(self) -> str:
        return self.small.complaint or self.large.complaint or ("" if self.refused else self.limited.complaint)

    @property
    def too_large(self) -> bool:
        return self.limited.peak_mib > self.limit_mib + ALLOWANCE_MIB

    @property
    def missed(self) -> bool:
        return bool(self.failure) or self.ratio > MOST_RATIO or self.too_large

    def cell(self) -> str:
        if self.failure:
            return "**failed**"
        ratio, peak = f"{self.ratio:.1f}x", f"{self.limited.peak_mib:.0f}" + (" refused" if self.refused else "")
        return (f"**{ratio}**" if self.ratio > MOST_RATIO else ratio) + (
            f", **{peak}**" if self.too_large else f", {peak}"
        )


def growth_of(job: str, small: Fixture, large: Fixture, limit_mib: int, retries: int) -> Growth:
    limited = large.measure(job, ["--memory-limit", f"{limit_mib}MiB"])
    growth = Growth(small.measure(job), large.measure(job), limited, limit_mib)
    for _ in range(retries):  # a busy machine makes a miss of a single run
        if growth.ratio > MOST_RATIO:
            growth = replace(growth, large=min(growth.large, large.measure(job), key=lambda run: run.seconds))
    return growth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lakekit", type=Path, default=ROOT / "build/lakekit", help="the command to measure")
    parser.add_argument("--only", nargs="+", default=[], help=f"commands, or some of: {', '.join(AXES)}")
    parser.add_argument("--limit", type=int, default=32, help="the memory limit, in MiB")
    parser.add_argument("--retries", type=int, default=2, help="how often to time a miss again")
    parser.add_argument("--verbose", action="store_true", help="print the times and refusals as they come")
    options = parser.parse_args()
    commands = {name: name.split()[0].rstrip(",") for name in JOBS}
    if unknown := set(options.only) - set(AXES) - set(JOBS) - set(commands.values()):
        parser.error(f"--only: there is no {', '.join(sorted(unknown))}")
    axes = [axis for axis in AXES if axis in options.only] or list(AXES)
    wanted = set(options.only) - set(AXES)
    jobs = [name for name in JOBS if not wanted or wanted & {name, commands[name]}]

    results: dict[tuple[str, str], Growth] = {}
    for axis in axes:
        shape, growing = AXES[axis]
        tenfold = replace(shape, **{measure: 10 * getattr(shape, measure) for measure in growing})
        with tempfile.TemporaryDirectory() as folder:
            small = Fixture(options.lakekit.resolve(), shape, Path(folder) / "small")
            large = Fixture(options.lakekit.resolve(), tenfold, Path(folder) / "large")
            for job in jobs:
                growth = results[job, axis] = growth_of(JOBS[job], small, large, options.limit, options.retries)
                if options.verbose or growth.failure:
                    times = f"{growth.small.seconds * 1000:.0f} and {growth.large.seconds * 1000:.0f} ms"
                    said = growth.failure or growth.limited.complaint
                    print(f"{axis}: {job}: {times}, {growth.cell()} {said}", file=sys.stderr)

    print("| Command |", " | ".join(axes), "|")
    print("| --- " * (len(axes) + 1) + "|")
    for job in jobs:
        print(f"| {job} |", " | ".join(results[job, axis].cell() for axis in axes), "|")
    misses = sum(growth.missed for growth in results.values())
    refusals = sum(growth.refused for growth in results.values())
    print(f"\n{misses} of {len(results)} miss, and {refusals} are refused under {options.limit} MiB.")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
