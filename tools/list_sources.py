#!/usr/bin/env python3
"""Prints the C++ sources under a folder, in order. meson cannot list files, and Windows has no `find`."""

import sys
from pathlib import Path

print("\n".join(sorted(path.as_posix() for path in Path(sys.argv[1]).rglob("*.cpp"))))
