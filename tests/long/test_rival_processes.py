"""Eight processes append to one table, deltalake among them, while some are killed."""

import collections
import contextlib
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import peer

deltalake = peer("deltalake")
pa = peer("pyarrow")

APPENDS = 100
KILLS = 20
ROWS = 3
OURS = 6
THEIRS = 2

# Prints each number once its commit is acknowledged, and stays until its input ends, so a kill is never late.
DELTALAKE_WRITER = f"""
import os, sys
import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, write_deltalake

table, writer, first = DeltaTable(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
for number in range(first, {APPENDS}):
    rows = pa.table({{"writer": [writer] * {ROWS}, "number": [number] * {ROWS}, "part": range({ROWS})}})
    write_deltalake(table, rows, mode="append", commit_properties=CommitProperties(max_commit_retries=1000))
    print(number, flush=True)
sys.stdin.read()
os._exit(0)
"""


def run_lakekit(lakekit, table, writer):
    """Even writers name each append and repeat it after a kill; odd ones go on, two of them with journals.

    Where a kill lands, and whether it comes too late, is up to the machine. The test holds either way.
    """
    chance = random.Random(writer)
    doomed = chance.sample(range(APPENDS), KILLS)
    journal = ["--journal", "--journal-name", f"writer{writer}"] if writer in (1, 3) else []
    acknowledged, took = set(), 0.02
    for number in range(APPENDS):
        rows = "writer,number,part\n" + "".join(f"{writer},{number},{part}\n" for part in range(ROWS))
        txn = ["--txn", f"writer{writer}:{number}"] if writer % 2 == 0 else []
        words = ["write", table, "-", "--input-format", "csv", "--quiet", *txn, *journal]
        if number in doomed:
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run([*lakekit.argv, *words], input=rows.encode(), timeout=chance.random() * took, check=True)
                acknowledged.add(number)
        if txn or number not in doomed:
            start = time.monotonic()
            lakekit.run(*words, stdin=rows)
            acknowledged.add(number)
            took = time.monotonic() - start
    return acknowledged


def run_deltalake(table, writer):
    """The first run is killed half-way; the second leaves out the append that was in flight."""
    acknowledged = set()
    for kill_after in (APPENDS // 2, None):
        first = max(acknowledged) + 2 if acknowledged else 0
        argv = [sys.executable, "-c", DELTALAKE_WRITER, table, str(writer), str(first)]
        stdin = subprocess.PIPE if kill_after else subprocess.DEVNULL
        with subprocess.Popen(argv, stdin=stdin, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                acknowledged.add(int(line))
                if int(line) == kill_after:
                    process.kill()
        assert process.returncode == (-9 if kill_after else 0)
    return acknowledged


def test_no_acknowledged_row_is_lost_or_doubled(lakekit, tmp_path):
    table = str(tmp_path / "t")
    schema = "writer long, number long, part long"
    lakekit.run("write", table, "-", "--input-format", "csv", "--schema", schema, stdin="writer,number,part\n")
    with ThreadPoolExecutor(OURS + THEIRS) as pool:
        runs = [pool.submit(run_lakekit, lakekit, table, writer) for writer in range(OURS)]
        runs += [pool.submit(run_deltalake, table, OURS + writer) for writer in range(THEIRS)]
        outcomes = [run.result() for run in runs]

    theirs = pa.table(
        deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table)).execute("select * from t").read_all()
    )
    for rows in (lakekit.rows("scan", table), theirs.to_pylist()):
        parts = collections.defaultdict(list)
        for row in rows:
            parts[row["writer"], row["number"]].append(row["part"])
        assert all(sorted(found) == list(range(ROWS)) for found in parts.values())
        for writer, acknowledged in enumerate(outcomes):
            assert len(acknowledged) >= APPENDS - KILLS
            assert all((writer, number) in parts for number in acknowledged)
