"""`changes`, against deltalake's change data feed."""

import json
import signal
import subprocess

import pytest
from harness import PATIENCE_SECONDS, peer

deltalake = peer("deltalake")
pa = peer("pyarrow")

FEED = {"delta.enableChangeDataFeed": "true"}


def summary(rows):
    return sorted((row["_commit_version"], row["_change_type"], row["id"], row["p"], row["v"]) for row in rows)


def peer_feed(table):
    return summary(pa.table(deltalake.DeltaTable(table).load_cdf(starting_version=0).read_all()).to_pylist())


def edit_with_deltalake(table, configuration):
    rows = pa.table({"id": [1, 2, 3, 4], "p": ["a", "a", "b c", None], "v": [10, 20, 30, 40]})
    deltalake.write_deltalake(table, rows, partition_by=["p"], configuration=configuration)
    deltalake.DeltaTable(table).update({"v": "v + 1"}, predicate="id = 1")
    deltalake.write_deltalake(table, pa.table({"id": [5], "p": ["a"], "v": [50]}), mode="append")
    deltalake.DeltaTable(table).optimize.compact()
    deltalake.DeltaTable(table).delete("id IN (2, 3)")


def test_the_feed_that_deltalake_writes_and_the_same_edits_without_it(lakekit, tmp_path):
    edit_with_deltalake(tmp_path / "feed", FEED)
    edit_with_deltalake(tmp_path / "plain", {})
    expected = peer_feed(tmp_path / "feed")
    assert len(expected) == 9
    assert summary(lakekit.rows("changes", tmp_path / "feed")) == expected
    plain = {"update_preimage": "delete", "update_postimage": "insert"}
    derived = sorted((version, plain.get(kind, kind), *row) for version, kind, *row in expected)
    assert summary(lakekit.rows("changes", tmp_path / "plain", "--from", 0)) == derived


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_deltalake_reads_our_feed_of_replaced_rows(lakekit, tmp_path, kind):
    def write(text, *flags):
        lakekit.run("write", tmp_path, "-", "--input-format", "csv", *flags, stdin="id,p,v\n" + text)

    layout = ["--partition-by", "p", "--table-type", kind, "--property", "delta.enableChangeDataFeed=true"]
    write("1,a,10\n2,a,20\n3,b,30\n", *layout)
    write("1,c,11\n", "--replace-where", "id = 1")
    ours = summary(lakekit.rows("changes", tmp_path))
    assert ours[3:] == [(1, "delete", 1, "a", 10), (1, "insert", 1, "c", 11)]
    assert ours == peer_feed(tmp_path)


def test_follow_prints_each_commit_as_it_lands(lakekit, tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"id": [0]}))
    argv = ["timeout", str(PATIENCE_SECONDS), *lakekit.argv, "changes", tmp_path, "--follow", "--format", "jsonl"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as follower:
        for version in range(3):
            row = json.loads(follower.stdout.readline())
            assert (row["id"], row["_commit_version"]) == (version, version)
            if version < 2:
                deltalake.write_deltalake(tmp_path, pa.table({"id": [version + 1]}), mode="append")
        follower.send_signal(signal.SIGTERM)
        assert follower.wait() == 0
        assert "--from 3" in follower.stderr.read()
