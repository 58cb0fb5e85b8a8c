#!/usr/bin/env python3
"""Checks the layers: a folder includes, and calls, only itself and the folders that come before it.

The entry headers give the order. Each stands on those that it includes, and lists its folders' bodies, lowest first.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1] / "include" / "lakekit"
TOO_HEAVY = {"iostream", "sstream", "fstream", "regex", "filesystem", "locale", "random"}


def includes(file: Path) -> list[str]:
    return re.findall(r'^#include "lakekit/(.*)"', file.read_text(encoding="utf-8"), re.MULTILINE)


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


class Layers:
    """A part is a folder of detail/ that has bodies, or a header of api/."""

    def __init__(self, library: Path) -> None:
        self.library = library
        self.listed: list[str] = []
        self.below: dict[str, set[str]] = {}
        self.given: dict[str, set[str]] = {}
        self.read_entry("lakekit.hpp")

    def read_entry(self, entry: str) -> set[str]:
        if entry in self.given:
            return self.given[entry]
        names = includes(self.library / entry)
        headers = {name for name in names if name.startswith("api/")}
        bodies = [name for name in names if name.endswith(".inl")]
        parts = headers.union(*(self.read_entry(name) for name in names if "/" not in name))
        for body in bodies:
            parts.add(folder_of(body))
            self.below.setdefault(folder_of(body), set(parts))
        self.below.update(dict.fromkeys(headers, parts))
        self.listed += [*headers, *bodies]
        self.given[entry] = parts
        return parts

    def part_of(self, name: str) -> str:
        """A folder without bodies counts as its parent, and one at the top as core."""
        if name == "api/data/arrow_abi.h":
            return "api/data/arrow.hpp"
        while name and name not in self.below:
            name = folder_of(name)
        return name or "detail/core"

    def file_faults(self, file: Path) -> Iterator[str]:
        name = file.relative_to(self.library).as_posix()
        needs_listing = file.suffix == ".inl" or (name.startswith("api/") and file.suffix == ".hpp")
        if needs_listing and self.listed.count(name) != 1:
            yield f"{name}: exactly one entry header must list it"
            return
        for included in includes(file):
            if self.part_of(included) not in self.below[self.part_of(name)]:
                yield f"{name}: {included} is not below it"
        for header in TOO_HEAVY.intersection(re.findall(r"#include <(\w+)>", file.read_text(encoding="utf-8"))):
            yield f"{name}: <{header}> is too heavy for the library"

    def call_faults(self, build: Path) -> Iterator[str]:
        """A declaration can hide a call upwards from the includes, but not from the linker."""
        defined: dict[str, str] = {}
        wanted: list[tuple[str, str]] = []
        for part in (part for part in self.below if part.startswith("detail/")):
            unit = part.removeprefix("detail/").replace("/", "_")
            (compiled,) = build.glob(f"liblakekit_*.p/*_lakekit_{unit}.cpp.o")
            for line in subprocess.check_output(["nm", "-C", compiled], text=True).splitlines():
                kind, symbol = re.findall(r" (\S) (.*)", line)[0]
                if kind == "T":
                    defined[symbol] = part
                elif kind == "U":
                    wanted.append((part, symbol))
        for part, symbol in wanted:
            if defined.get(symbol, part) not in self.below[part]:
                yield f"{part} calls up into {defined[symbol]}: {symbol}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, help="a built meson folder, whose objects show the calls")
    parser.add_argument("--library", type=Path, default=LIBRARY, help="the headers to read")
    options = parser.parse_args()
    layers = Layers(options.library)
    faults = [fault for file in sorted(options.library.glob("*/**/*.*")) for fault in layers.file_faults(file)]
    faults += [f"{name}: listed, and not there" for name in layers.listed if not (options.library / name).exists()]
    if options.build:
        faults += layers.call_faults(options.build)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
