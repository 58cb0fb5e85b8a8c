"""Eight processes append to one table, deltalake among them, while some are killed."""

import collections
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from harness import peer

deltalake = peer("deltalake")
pa = peer("pyarrow")

APPENDS = 100
ROWS = 3
OURS = 6
THEIRS = 2

# Prints each number once its commit is acknowledged.
DELTALAKE_WRITER = f"""
import os, sys
import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, write_deltalake

table, writer, first = DeltaTable(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
for number in range(first, {APPENDS}):
    rows = pa.table({{"writer": [writer] * {ROWS}, "number": [number] * {ROWS}, "part": range({ROWS})}})
    write_deltalake(table, rows, mode="append", commit_properties=CommitProperties(max_commit_retries=1000))
    print(number, flush=True)
os._exit(0)
"""


def run_lakekit(lakekit, table, writer):
    """Even writers name each append and repeat it after a kill; odd ones go on to the next."""
    chance = random.Random(writer)
    acknowledged, kills, took = set(), 0, 0.02
    for number in range(APPENDS):
        rows = "writer,number,part\n" + "".join(f"{writer},{number},{part}\n" for part in range(ROWS))
        txn = ["--txn", f"writer{writer}:{number}"] if writer % 2 == 0 else []
        argv = [*lakekit.argv, "write", table, "-", "--input-format", "csv", "--quiet", *txn]
        while number not in acknowledged:
            start = time.monotonic()
            limit = chance.uniform(0, took) if chance.random() < 0.2 else 300
            try:
                subprocess.run(argv, input=rows, text=True, timeout=limit, check=True)
                acknowledged.add(number)
                took = time.monotonic() - start
            except subprocess.TimeoutExpired:
                kills += 1
                if not txn:
                    break
    return acknowledged, kills


def run_deltalake(table, writer):
    """The first run is killed half-way; the second leaves out the append that was in flight."""
    acknowledged = set()
    for kill_after in (APPENDS // 2, None):
        first = max(acknowledged) + 2 if acknowledged else 0
        argv = [sys.executable, "-c", DELTALAKE_WRITER, table, str(writer), str(first)]
        with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                acknowledged.add(int(line))
                if int(line) == kill_after:
                    process.kill()
        assert process.returncode == (-9 if kill_after else 0)
    return acknowledged, 1


def test_no_acknowledged_row_is_lost_or_doubled(lakekit, tmp_path):
    table = str(tmp_path / "t")
    schema = "writer long, number long, part long"
    lakekit.run("write", table, "-", "--input-format", "csv", "--schema", schema, stdin="writer,number,part\n")
    with ThreadPoolExecutor(OURS + THEIRS) as pool:
        runs = [pool.submit(run_lakekit, lakekit, table, writer) for writer in range(OURS)]
        runs += [pool.submit(run_deltalake, table, OURS + writer) for writer in range(THEIRS)]
        outcomes = [run.result() for run in runs]
    assert sum(kills for _, kills in outcomes) > 20

    theirs = pa.table(
        deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table)).execute("select * from t").read_all()
    )
    for rows in (lakekit.rows("scan", table), theirs.to_pylist()):
        parts = collections.defaultdict(list)
        for row in rows:
            parts[row["writer"], row["number"]].append(row["part"])
        assert all(sorted(found) == list(range(ROWS)) for found in parts.values())
        for writer, (acknowledged, _) in enumerate(outcomes):
            assert len(acknowledged) > APPENDS // 2
            assert all((writer, number) in parts for number in acknowledged)
