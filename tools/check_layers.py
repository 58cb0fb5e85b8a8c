#!/usr/bin/env python3
"""Checks that each layer includes only what its own header stands on, and none of the heavy standard headers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[1] / "include" / "lakekit"
TOO_HEAVY = {"iostream", "sstream", "fstream", "regex", "filesystem", "locale", "random"}


def layers_under(layer: str) -> set[str]:
    """The layer and all below it, as its header, such as parquet.hpp, includes them."""
    below = re.findall(r'#include "lakekit/(\w+)\.hpp"', (LIBRARY / f"{layer}.hpp").read_text())
    return {layer}.union(*map(layers_under, below))


def faults_in(file: Path, allowed: set[str]) -> Iterator[str]:
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        ours = re.match(r'#include "lakekit/(\w+)', line)
        standard = re.match(r"#include <(\w+)>", line)
        if ours and ours[1] not in allowed:
            yield f"{file}:{number}: {ours[1]} is not below this layer"
        if standard and standard[1] in TOO_HEAVY:
            yield f"{file}:{number}: <{standard[1]}> is too heavy for the library"


def main() -> None:
    faults = [
        fault
        for layer in sorted(LIBRARY.iterdir())
        if layer.is_dir()
        for file in sorted(layer.rglob("*.*"))
        for fault in faults_in(file, layers_under(layer.name))
    ]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
