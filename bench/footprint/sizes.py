#!/usr/bin/env python3
"""Builds a small program on each entry header, and prints its size and compile time as a Markdown table.

With --check it builds only those that have a ceiling, and fails if one is larger. Needs a static libzstd.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SMALL = ["-std=c++20", "-Os", "-DNDEBUG", "-fno-exceptions", "-fno-rtti", "-ffunction-sections", "-fdata-sections"]
SMALL += ["-fno-asynchronous-unwind-tables"]  # only exceptions and debuggers read them


@dataclass(frozen=True)
class Program:
    header: str
    gives: str
    does: str
    source: Path
    arguments: tuple[str, ...] = ("output",)
    zstd: bool = False
    ceiling: int | None = None
    """In bytes, for g++ 12 on x86-64."""


CODEC = Program("codec.hpp", "Integer codes and Snappy", "packs and unpacks ids", ROOT / "examples/elias_only.cpp", ())
WRITER = Program(
    "parquet_writer.hpp",
    "Those, storage, batches, structs and `ParquetWriter`",
    "writes a file",
    HERE / "parquet_logger.cpp",
    ceiling=140_000,
)
APPENDER = Program(
    "append.hpp", "The writer and `Appender`", "logs to a table", HERE / "append_logger.cpp", ceiling=300_000
)
PARQUET = Program(
    "parquet.hpp",
    "The writer, expressions and `ParquetReader`",
    "writes a file and filters it",
    ROOT / "examples/parquet_only.cpp",
)
TABLE = Program(
    "lakekit.hpp",
    "Everything",
    "appends through `Table` and scans",
    HERE / "logger.cpp",
    ("output", "1"),
    zstd=True,
    ceiling=1_500_000,  # only stops it from growing; measure.py holds it against the target, which it misses
)
PROGRAMS = [CODEC, WRITER, APPENDER, PARQUET, TABLE]


@dataclass(frozen=True)
class Built:
    program: Program
    size: int
    cpu_seconds: float


def compile_seconds(program: Program, *flags: str | Path) -> float:
    """Runs the compiler on `program`, and returns the CPU time that it took."""
    command = [os.environ.get("CXX", "g++"), *SMALL, f"-DLAKEKIT_WITH_ZSTD={program.zstd:d}", f"-I{ROOT}/include"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, program.source, *flags], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def build(program: Program, executable: Path) -> Built:
    """Also runs the program, since the size of one that does not work means nothing."""
    libraries = ["-l:libzstd.a"] if program.zstd else []
    seconds = compile_seconds(program, "-s", "-Wl,--gc-sections", *libraries, "-pthread", "-o", executable)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([executable, *program.arguments], cwd=scratch, stdout=subprocess.DEVNULL, check=True)
    return Built(program, executable.stat().st_size, seconds)


def markdown(results: Iterable[Built]) -> Iterator[str]:
    yield "| Header | Gives | A program that | Size | Compiles in |"
    yield "| --- | --- | --- | ---: | ---: |"
    for built in results:
        program = built.program
        does = program.does + (", with zstd linked in" if program.zstd else "")
        figures = f"{built.size / 1000:,.0f} KB | {built.cpu_seconds:.0f} s"
        yield f"| `<lakekit/{program.header}>` | {program.gives} | {does} | {figures} |"


def excesses(results: Iterable[Built]) -> Iterator[str]:
    for built in results:
        program = built.program
        if program.ceiling is not None and built.size > program.ceiling:
            yield f"{program.source.name} is {built.size:,} bytes, over its ceiling of {program.ceiling:,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a program is over its ceiling")
    parser.add_argument("--only", nargs="+", choices=[program.header for program in PROGRAMS], help="these headers")
    options = parser.parse_args()
    chosen = [program for program in PROGRAMS if not options.only or program.header in options.only]
    with tempfile.TemporaryDirectory() as scratch:
        results = [
            build(program, Path(scratch, "program")) for program in chosen if program.ceiling or not options.check
        ]
    print("\n".join(markdown(results)))
    if options.check and (faults := list(excesses(results))):
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
