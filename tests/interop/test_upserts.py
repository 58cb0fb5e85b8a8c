"""upsert, delete and update, as deltalake sees them."""

import json
import shutil

import pytest
from harness import ROOT, peer

pa = peer("pyarrow")
deltalake = peer("deltalake")

FEED = "delta.enableChangeDataFeed=true"


def ordered(rows):
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True, default=str))


def peer_rows(table):
    """Through the query engine, which applies deletion vectors."""
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table))
    return ordered(pa.table(query.execute("SELECT * FROM t").read_all()).to_pylist())


def without_time(changes):
    return ordered({name: value for name, value in row.items() if name != "_commit_timestamp"} for row in changes)


def upsert(lakekit, table, text, *flags, kind="csv"):
    (report,) = lakekit.rows("upsert", table, "-", "--input-format", kind, *flags, stdin=text)
    return report


def values(lakekit, table):
    return sorted(tuple(row.values()) for row in lakekit.rows("scan", table))


@pytest.mark.parametrize("table_type", ["cow", "mor"])
@pytest.mark.parametrize("partitioning", [[], ["--partition-by", "place"]])
def test_deltalake_reads_the_same_rows_and_changes(lakekit, tmp_path, table_type, partitioning):
    table = tmp_path / "t"
    first = "id,seq,place,n\n" + "".join(f"{key},1,{['a', 'b c', 'x/y%'][key % 3]},{key}\n" for key in range(30))
    creation = ["--key", "id", "--ordering", "seq", "--table-type", table_type, "--property", FEED, *partitioning]
    steps = [
        (30, lambda: upsert(lakekit, table, first, *creation)),
        (31, lambda: upsert(lakekit, table, "id,seq,place,n\n1,2,a,100\n2,0,a,0\n40,1,,7\n")),
        (31, lambda: upsert(lakekit, table, "id,seq,n\n3,2,300\n", "--partial")),
        (29, lambda: upsert(lakekit, table, "op,id,seq\nD,4,2\nD,5,2\n", "--changelog", "flags")),
        (29, lambda: lakekit.run("update", table, "--set", "n = -n", "--set", "place = 'z'", "--where", "id < 8")),
        (26, lambda: lakekit.run("delete", table, "--where", "id BETWEEN 10 AND 12")),
        (19, lambda: lakekit.run("delete", table, "--where", "place = 'b c' OR id = 20")),
        (19, lambda: lakekit.run("optimize", table)),
    ]
    for count, step in steps:
        step()
        rows = peer_rows(table)
        assert len(rows) == count
        assert ordered(lakekit.rows("scan", table)) == rows
    theirs = pa.table(deltalake.DeltaTable(table).load_cdf(starting_version=0).read_all()).to_pylist()
    assert {row["_change_type"] for row in theirs} == {"insert", "delete", "update_preimage", "update_postimage"}
    assert without_time(lakekit.rows("changes", table, "--from", 0)) == without_time(theirs)
    lakekit.run("verify", table, "--deep")


def test_a_table_of_deltalake_takes_upserts_between_its_own_writes(lakekit, tmp_path):
    table = tmp_path / "t"
    deltalake.write_deltalake(table, pa.table({"id": [1, 2], "v": ["a", "b"]}))
    upsert(lakekit, table, "id,v\n2,x\n3,y\n", "--key", "id")
    deltalake.write_deltalake(table, pa.table({"id": [3], "v": ["twice"]}), mode="append")
    deltalake.DeltaTable(table).delete("id = 1")
    upsert(lakekit, table, "id,v\n3,once\n")
    assert peer_rows(table) == [{"id": 2, "v": "x"}, {"id": 3, "v": "once"}]


def test_deleted_keys_outlive_checkpoints_and_vacuums(lakekit, tmp_path):
    table = tmp_path / "t"
    flags = ["--key", "id", "--ordering", "seq", "--op-column", "op"]
    upsert(lakekit, table, "op,id,seq\nI,1,1\nI,2,1\nI,3,1\n", *flags)
    upsert(lakekit, table, "op,id,seq\nD,1,5\n", *flags)
    upsert(lakekit, table, "op,id,seq\nD,2,5\n", *flags)
    theirs = deltalake.DeltaTable(table)
    theirs.create_checkpoint()
    theirs.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False, full=True)
    for version in range(2):
        (table / "_delta_log" / f"{version:020}.json").unlink()
    lakekit.run("vacuum", table, "--retain", "0s", "--force")
    assert upsert(lakekit, table, "op,id,seq\nU,1,4\nU,2,4\n", *flags)["ignored"] == 2
    assert values(lakekit, table) == [(3, 1)]


def test_deleted_keys_of_the_first_format_still_count(lakekit, tmp_path):
    table = shutil.copytree(ROOT / "tests" / "fixtures" / "deleted-keys" / "v1", tmp_path / "t")
    upsert(lakekit, table, "id,seq\n1,4\n2,6\n")
    assert values(lakekit, table) == [(2, 6)]


def event(op, lsn, **row):
    images = {"before": row, "after": None} if op == "d" else {"before": None, "after": row}
    return json.dumps({"op": op, "source": {"lsn": lsn}, "ts_ms": 0, **images}) + "\n"


def test_debezium_events_apply_by_position(lakekit, tmp_path):
    table = tmp_path / "t"
    unavailable = "__debezium_unavailable_value"
    flags = ["--changelog", "debezium"]
    first = (
        event("r", 1, id=1, n=1, text="long") + event("c", 2, id=2, n=2, text="b") + event("c", 3, id=3, n=3, text="c")
    )
    upsert(lakekit, table, first, *flags, "--key", "id", "--ordering", "source.lsn", kind="jsonl")
    later = (
        event("u", 5, id=1, n=10, text=unavailable)
        + event("d", 6, id=2)
        + "null\n"
        + event("u", 8, id=3, n=31, text=unavailable)
        + event("u", 7, id=3, n=30, text="earlier in the batch")
    )
    for stream in (later, first, later):
        upsert(lakekit, table, stream, *flags, kind="jsonl")
        assert values(lakekit, table) == [(1, 10, "long", 5), (3, 31, "earlier in the batch", 8)]


def test_partial_json_rows_each_set_their_own_keys(lakekit, tmp_path):
    table = tmp_path / "t"
    upsert(lakekit, table, "id,a,b,c\n1,0,0,7\n", "--key", "id")
    upsert(lakekit, table, '{"id": 1, "a": 1}\n{"id": 1, "b": null}\n', "--partial", kind="jsonl")
    assert values(lakekit, table) == [(1, 1, None, 7)]


def test_refusals_name_the_cause(lakekit, tmp_path):
    table, changes = tmp_path / "t", tmp_path / "changes.csv"
    changes.write_text("op,id,v\nD,1,\nI,,b\n")
    assert "--key" in lakekit.refusal("upsert", table, changes)
    upsert(lakekit, table, "id,v\n1,a\n", "--key", "id")
    line = lakekit.refusal("upsert", table, changes, "--op-column", "op")
    assert "changes.csv, line 3" in line and "'id' is null" in line
    assert "--all" in lakekit.refusal("delete", table, code=2)
    assert "COL = EXPR" in lakekit.refusal("update", table, "--set", "v", code=2)
    assert lakekit.rows("info", table)[0]["version"] == 0
