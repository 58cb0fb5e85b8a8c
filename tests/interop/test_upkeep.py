"""Checkpoints, clean-up, vacuum, restore and repair, beside deltalake."""

import json
import os
import random
import time

import pytest
from harness import peer

deltalake = peer("deltalake")
pa = peer("pyarrow")
pq = peer("pyarrow.parquet")


def append(lakekit, table, *rows, flags=()):
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    lakekit.run("write", table, "-", "--input-format", "jsonl", *flags, stdin=lines)


def our_ids(lakekit, table, *flags):
    return sorted(row["id"] for row in lakekit.rows("scan", table, *flags))


def peer_ids(table):
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table))
    return sorted(pa.table(query.execute("select id from t").read_all())["id"].to_pylist())


def remove_commits_before(table, version):
    for commit in (table / "_delta_log").glob("*.json"):
        if int(commit.stem) < version:
            commit.unlink()


def age(folder, days):
    then = time.time() - days * 86_400
    for path in folder.rglob("*"):
        os.utime(path, (then, then))


@pytest.mark.parametrize(
    "setting",
    [
        "own=1",
        "lakekit.tableType=mor",
        "delta.checkpoint.writeStatsAsStruct=true",
        "delta.checkpointPolicy=v2",
    ],
)
def test_deltalake_reads_our_checkpoint_without_the_commits_before_it(lakekit, tmp_path, setting):
    table = tmp_path / "t"
    rows = [{"id": 1, "p": "a/b"}, {"id": 2, "p": "a/b"}, {"id": 3, "p": None}]
    append(lakekit, table, *rows, flags=["--partition-by", "p", "--property", setting, "--txn", "app:5"])
    lakekit.run("delete", table, "--where", "id = 2")
    lakekit.run("checkpoint", table)
    remove_commits_before(table, 1)

    assert peer_ids(table) == our_ids(lakekit, table) == [1, 3]
    assert deltalake.DeltaTable(table).transaction_version("app") == 5
    checkpoint = pq.read_table(next(table.glob("_delta_log/*.checkpoint.parquet")))
    assert checkpoint["protocol"].type.field("minReaderVersion").type == pa.int32()
    assert [("p", None)] in [add["partitionValues"] for add in checkpoint["add"].to_pylist() if add]
    assert checkpoint["remove"].null_count == len(checkpoint) - 1


def test_a_savepoint_survives_deltalakes_checkpoint_and_our_clean_up(lakekit, tmp_path):
    table = tmp_path / "t"
    append(lakekit, table, {"id": 1})
    lakekit.run("savepoint", table, "start")
    deltalake.write_deltalake(table, pa.table({"id": [2]}), mode="overwrite")
    deltalake.DeltaTable(table).create_checkpoint()
    age(table, 40)
    assert lakekit.rows("checkpoint", table)[0]["log_files_deleted"] > 0
    assert lakekit.rows("vacuum", table, "--retain", "0s", "--force")[0]["files_deleted"] == 0

    assert lakekit.rows("savepoint", table) == [{"name": "start", "version": 0}]
    deltalake.write_deltalake(table, pa.table({"id": [3]}), mode="append")
    assert peer_ids(table) == [2, 3]
    lakekit.run("restore", table, "--savepoint", "start")
    assert peer_ids(table) == [1]
    lakekit.run("verify", table, "--deep")


def test_vacuum_picks_the_files_that_deltalake_would(lakekit, tmp_path):
    table = tmp_path / "t"
    for ids in ([1, 2], [3, 4]):
        rows = pa.table({"id": ids, "p": ["a b", "c%d"]})
        deltalake.write_deltalake(table, rows, mode="overwrite", partition_by=["p"])
    assert "--force" in lakekit.refusal("vacuum", table, "--retain", "1h")
    theirs = deltalake.DeltaTable(table).vacuum(0, dry_run=True, enforce_retention_duration=False)
    ours = lakekit.rows("vacuum", table, "--retain", "0s", "--force", "--dry-run")
    assert len(ours) == 2
    assert sorted(os.path.basename(row["path"]) for row in ours) == sorted(map(os.path.basename, theirs))
    lakekit.run("vacuum", table, "--retain", "0s", "--force")
    assert peer_ids(table) == [3, 4]


def test_vacuum_follows_no_link_and_is_not_fooled_by_one(lakekit, tmp_path):
    table = tmp_path / "t"
    append(lakekit, table, {"id": 1, "p": "a"}, {"id": 2, "p": "b"}, flags=["--partition-by", "p"])
    (table / "p=a").rename(tmp_path / "elsewhere")
    (table / "p=a").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "other.parquet").write_text("not ours")
    (table / "p=b").rename(table / "moved")
    (table / "p=b").symlink_to("moved")
    (tmp_path / "alias").symlink_to(table)
    age(tmp_path, 40)
    assert lakekit.rows("vacuum", f"{tmp_path}/alias/")[0]["files_deleted"] == 0
    assert our_ids(lakekit, table) == [1, 2]


def test_deltalake_reads_a_table_that_was_repaired(lakekit, tmp_path):
    table = tmp_path / "t"
    for number in range(3):
        append(lakekit, table, {"id": number})
    (table / lakekit.rows("files", table)[0]["path"]).unlink()
    (table / "_delta_log" / f"{2:020}.json").write_text("")

    assert f"{2:020}.json" in lakekit.refusal("scan", table)
    assert "2 faults" in lakekit.refusal("verify", table)
    assert [row["status"] for row in lakekit.rows("repair", table)] == ["mended", "mended"]
    lakekit.run("verify", table, "--deep")
    assert peer_ids(table) == [1]


def test_verify_passes_what_deltalake_writes(lakekit, tmp_path):
    table = tmp_path / "t"
    rows = {"id": [1, None], "f": [float("nan"), -0.0], "s": ["é" * 90, ""], "n": [{"a": 1}, None], "l": [[None], []]}
    deltalake.write_deltalake(table, pa.table(rows))
    deltalake.DeltaTable(table).create_checkpoint()
    assert lakekit.rows("verify", table, "--deep") == [{"status": "ok", "version": 0, "files": 1}]


def test_deltalake_reads_a_table_that_a_size_cap_keeps_trimming(lakekit, tmp_path):
    table = tmp_path / "t"
    policy = ["--property", "lakekit.upkeep.maxSize=128KiB", "--property", "lakekit.upkeep.whenFull=drop"]
    chance = random.Random(1)
    rows = [{"id": number, "noise": chance.randbytes(500).hex()} for number in range(600)]
    append(lakekit, table, *rows, flags=[*policy, "--commit-every", "10", "--durability", "none"])
    kept = our_ids(lakekit, table)
    assert kept == peer_ids(table) == list(range(kept[0], 600))
    assert 50 < len(kept) < 300
    assert sum(path.stat().st_size for path in table.rglob("*") if path.is_file()) <= 128 << 10


def test_wrong_usage_is_exit_code_2(lakekit, tmp_path):
    assert "--version" in lakekit.refusal("restore", tmp_path, code=2)
    assert "NAME" in lakekit.refusal("savepoint", tmp_path, "--drop", code=2)


def test_peers_read_a_compacted_backlog_and_the_lake_that_it_reaches(lakekit, tmp_path):
    device, lake = tmp_path / "device", tmp_path / "lake"
    policy = ["lakekit.upkeep.maxSize=400KiB", "lakekit.upkeep.whenFull=drop", "lakekit.upkeep.interval=10"]
    append(lakekit, device, {"id": 0}, flags=[word for setting in policy for word in ("--property", setting)])
    lakekit.run("sync", device, lake)
    append(lakekit, device, *({"id": id} for id in range(1, 120)), flags=["--commit-every", "1"])
    assert "RESTATE UNSHIPPED" in {commit["operation"] for commit in lakekit.rows("history", device)}
    assert peer_ids(device) == list(range(120))
    [done] = lakekit.rows("sync", device, lake)
    assert done["lost_commits"] == 0 and done["files_sent"] < 20
    assert peer_ids(lake) == list(range(120))


def test_a_misspelt_property_is_remarked_on_and_shows_in_info(lakekit, tmp_path):
    table = tmp_path / "table"
    append(lakekit, table, {"id": 0})
    assert lakekit.rows("info", table)[0]["health"] == []
    assert "'lakekit.maxSize' has no effect" in lakekit.run("alter", table, "--property", "lakekit.maxSize=1GB").stderr
    [event] = lakekit.rows("info", table)[0]["health"]
    assert (event["kind"], event["rows"]) == ("unknown_property", 0)
    assert "unknown_property" in lakekit.run("info", table, "--format", "table").stdout
