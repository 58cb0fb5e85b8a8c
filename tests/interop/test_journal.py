"""The journal, through `write --journal` and `scan --journal`, beside deltalake."""

import signal
import subprocess

from harness import peer, wait_until

deltalake = peer("deltalake")
pa = peer("pyarrow")


def their_ids(table):
    return sorted(deltalake.DeltaTable(table).to_pyarrow_table(engine="datafusion")["id"].to_pylist())


def start_logger(lakekit, table, *flags):
    words = ["write", table, "-", "--journal", "--input-format", "jsonl", "--schema", "id long, p string", *flags]
    return subprocess.Popen([*lakekit.argv, *map(str, words), "--quiet"], stdin=subprocess.PIPE, text=True)


def send(lakekit, logger, table, ids, total):
    logger.stdin.write("".join(f'{{"id": {number}, "p": "a"}}\n' for number in ids))
    logger.stdin.flush()
    wait_until(lambda: lakekit.run("scan", table, "--journal", "--count", code=None).stdout == f"{total}\n", logger)


def test_a_killed_pipe_loses_no_row_that_it_had_read(lakekit, tmp_path):
    table = tmp_path / "t"
    with start_logger(lakekit, table, "--commit-every", "4") as logger:
        send(lakekit, logger, table, range(6), 6)
        assert "another Appender owns it" in lakekit.refusal("write", table, "-", "--journal", stdin="id\n9\n", code=3)
        logger.kill()
    assert their_ids(table) == [0, 1, 2, 3]
    assert [row["id"] for row in lakekit.rows("scan", table, "--journal", "--where", "id > 4")] == [5]

    with start_logger(lakekit, table) as logger:
        send(lakekit, logger, table, [6], 7)
        logger.send_signal(signal.SIGTERM)
        assert logger.wait() == 0
    assert their_ids(table) == list(range(7))


def test_deltalake_writes_compacts_and_vacuums_beside_an_appender(lakekit, tmp_path):
    table = tmp_path / "t"
    deltalake.write_deltalake(table, pa.table({"id": [0], "p": ["a"]}), partition_by=["p"])
    with start_logger(lakekit, table, "--commit-every", "2") as logger:
        send(lakekit, logger, table, [1, 2, 3], 4)
        deltalake.write_deltalake(table, pa.table({"id": [4], "p": ["b"]}), mode="append")
        theirs = deltalake.DeltaTable(table)
        theirs.optimize.compact()
        theirs.create_checkpoint()
        theirs.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False, full=True)
        send(lakekit, logger, table, [5, 6], 7)
    assert logger.returncode == 0
    assert their_ids(table) == list(range(7))
    adds = pa.table(deltalake.DeltaTable(table).get_add_actions(flatten=True))
    assert max(adds["max.id"].to_pylist()) == 6


def test_the_rows_before_a_bad_line_are_committed(lakekit, tmp_path):
    table = tmp_path / "t"
    with start_logger(lakekit, table) as logger:
        send(lakekit, logger, table, [1], 1)
        logger.stdin.write('{"id": "one"}\n')
    assert logger.returncode == 1
    assert their_ids(table) == [1]


def test_what_a_journal_cannot_do_is_refused_before_a_table_is_made(lakekit, tmp_path):
    table = tmp_path / "t"
    assert "the key 'id'" in lakekit.refusal("write", table, "-", "--journal", "--key", "id", stdin="id,p\n1,a\n")
    for flags in (["--mode", "overwrite"], ["--txn", "a:1"]):
        assert "--journal" in lakekit.refusal("write", table, "-", "--journal", *flags, stdin="id\n1\n", code=2)
    assert not table.exists()
    assert "--journal" in lakekit.refusal("scan", table, "--journal", "--version", "0", code=2)
