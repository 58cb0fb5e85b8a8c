#!/usr/bin/env python3
"""Prints the bytes for each file and each commit in a table's index, its JSON log and its checkpoint."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path


def zstd_size(data: bytes) -> int:
    return len(subprocess.run(["zstd", "-3", "-c"], input=data, capture_output=True, check=True).stdout)


def checkpoint_size(log: Path) -> int:
    return sum(path.stat().st_size for path in log.glob("*.checkpoint*.parquet"))


def measure(lakekit: Path, table: Path) -> None:
    """`table` is a scratch copy, whose log has all its commits."""
    log = table / "_delta_log"
    sizes = {"checkpoint as found": checkpoint_size(log)}
    for path in log.glob("*checkpoint*"):
        path.unlink()
    subprocess.run([lakekit, "checkpoint", table, "--quiet"], check=True)
    sizes["checkpoint by lakekit"] = checkpoint_size(log)
    report = json.loads(subprocess.check_output([lakekit, "index", table, "--format", "jsonl"]))
    lines = [line for path in sorted(log.glob("*.json")) for line in path.read_bytes().splitlines(keepends=True)]
    adds = b"".join(line for line in lines if line.startswith(b'{"add"'))
    infos = b"".join(line for line in lines if line.startswith(b'{"commitInfo"'))
    sizes |= {"JSON": len(adds), "JSON with zstd": zstd_size(adds), "statistics index": report["index_bytes"]}
    for name, size in sizes.items():
        if size and report["files"]:
            print(f"{name}: {size / report['files']:.1f} bytes a file")
    sizes = {"JSON": len(infos), "JSON with zstd": zstd_size(infos), "history pack": report["history_bytes"]}
    for name, size in sizes.items():
        if report["commits"]:
            print(f"{name}: {size / report['commits']:.1f} bytes a commit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakekit", type=Path, help="the command")
    parser.add_argument("table", type=Path, help="a table of appends; it is not changed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(options.table / "_delta_log", Path(scratch, "_delta_log"))
        measure(options.lakekit.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
