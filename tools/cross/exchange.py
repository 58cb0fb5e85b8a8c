#!/usr/bin/env python3
"""Checks that tables and journals written on each machine read the same on all. Usage: exchange.py NAME=COMMAND..."""

import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCHEMA = (
    "id long not null, at timestamp, site string, note string, heat double, load float, price decimal(30,4), "
    "tiny byte, ok boolean, tags array<string>"
)
JOURNAL_ROWS = 40
LONG_PATH = ["données 日本 😀", "a" * 150, "b" * 150]  # beyond the 260 characters that Windows once allowed
QUERIES = [
    [],
    ["--version", "0"],
    ["--where", "heat > 20.5 AND tiny < 0"],
    ["--where", "id > 5000000000 AND note >= 'é'", "--columns", "id,price"],
]


def run(command: str, *arguments: object) -> str:
    """Its output, with the line ends as they were printed."""
    done = subprocess.run([*shlex.split(command), *map(str, arguments), "--quiet"], capture_output=True, timeout=600)
    if done.returncode != 0:
        sys.exit(f"{command} {arguments} ended with {done.returncode}: {done.stderr.decode()}")
    return done.stdout.decode()


def write_rows(path: Path, numbers: range) -> None:
    """Values that a 32-bit size, an unsigned char or a flushed denormal would change."""
    draw = random.Random(numbers.start)
    with path.open("w", encoding="utf-8") as out:
        for number in numbers:
            row = {
                "id": number * 3_000_001,
                "at": f"{draw.randrange(1900, 2100)}-03-04T05:06:07.{number:06d}Z",
                "site": draw.choice(["north", "süd", "a/b"]),
                "note": draw.choice(["", "plain", "é", "日本語"]) + str(draw.randrange(40)),
                "heat": draw.choice([round(draw.gauss(20, 3), 2), 5e-324, None]),
                "load": draw.choice([draw.random(), 1e-40]),
                "price": f"{draw.randrange(-(10**25), 10**25)}.25",
                "tiny": draw.randrange(-128, 128),
                "ok": draw.choice([True, False, None]),
                "tags": draw.choice([None, [], ["a", None, str(number)]]),
            }
            print(json.dumps(row), file=out)


def write_table(command: str, table: Path, first: Path, second: Path) -> None:
    layout = ["--partition-by", "site", "--key", "id", "--table-type", "mor"]
    run(command, "write", table, first, "--schema", SCHEMA, "--compression", "snappy", *layout)
    run(command, "optimize", table, "--zorder", "heat,at")
    run(command, "upsert", table, second)
    run(command, "checkpoint", table)
    run(command, "index", table)
    run(command, "delete", table, "--where", "tiny = 7")


def leave_journal(command: str, table: Path, rows: Path, has_locks: bool) -> None:
    """A logger keeps a second one out, and when it is killed it leaves its rows in the journal."""
    argv = [*shlex.split(command), "write", str(table), "-", "--journal", "--schema", SCHEMA, "--input-format", "jsonl"]
    with subprocess.Popen([*argv, "--quiet"], stdin=subprocess.PIPE) as logger:
        assert logger.stdin
        logger.stdin.write(b"".join(rows.read_bytes().splitlines(keepends=True)[:JOURNAL_ROWS]))
        logger.stdin.flush()
        deadline = time.monotonic() + 60
        count = [*shlex.split(command), "scan", str(table), "--journal", "--count"]
        while subprocess.run(count, capture_output=True, text=True).stdout.strip() != str(JOURNAL_ROWS):
            if logger.poll() is not None or time.monotonic() > deadline:
                logger.kill()
                sys.exit(f"{command}: the rows never reached the journal")
            time.sleep(0.2)
        kept_out = not has_locks or b"owns it" in subprocess.run(argv, input=b"", capture_output=True).stderr
        logger.kill()
    if not kept_out:
        sys.exit(f"{command}: a second logger took the journal")
    if run(command, "scan", table, "--count").strip() != "0":
        sys.exit(f"{command}: the journal was flushed too soon")


def recovered(command: str, table: Path, rows: Path) -> list[str]:
    """The rows of a copy, once a logger of this machine has taken the journal over."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(table, Path(scratch, "copy"))
        run(command, "write", copy, rows, "--journal")
        return sorted(run(command, "scan", copy, "--format", "jsonl").splitlines())


def answers(command: str, table: Path) -> list[list[str]]:
    run(command, "verify", table, "--deep")
    return [sorted(run(command, "scan", table, "--format", "jsonl", *query).splitlines(True)) for query in QUERIES]


def main() -> int:
    commands = dict(argument.split("=", 1) for argument in sys.argv[1:])
    expected = None
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        first, second = Path(scratch, "first.jsonl"), Path(scratch, "second.jsonl")
        write_rows(first, range(3000))
        write_rows(second, range(2500, 3500))
        for writer, writing_command in commands.items():
            table = Path(scratch, *LONG_PATH, writer)
            write_table(writing_command, table, first, second)
            leave_journal(writing_command, table.with_suffix(".log"), first, has_locks=writer != "wasi")
            for reader, reading_command in commands.items():
                found = [
                    *answers(reading_command, table),
                    recovered(reading_command, table.with_suffix(".log"), second),
                ]
                expected = expected or found
                same = found == expected and all(found) and len(found[-1]) == JOURNAL_ROWS + 1000
                failures += not same
                print(f"written on {writer}, read on {reader}: {'the same' if same else 'DIFFERENT'}", flush=True)
    return 1 if failures or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
