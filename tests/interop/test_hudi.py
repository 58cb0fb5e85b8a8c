"""Hudi tables made from the specification, read by lakekit, by hudi-rs and by a model."""

import json
import random
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from harness import ROOT, peer

pa = peer("pyarrow")
hudi = peer("hudi")
sys.path.append(str(ROOT / "bench"))
tables = peer("workloads.hudi_tables")

SCHEMA = pa.schema({"id": pa.int64(), "ts": pa.int64(), "v": pa.string(), "p": pa.int32()})
COW = {"hoodie.table.type": "COPY_ON_WRITE"}
PARTITIONED = {"hoodie.table.partition.fields": "p"}
every_version = pytest.mark.parametrize("version", [6, 8, 9])


def row(key, ts, v="", p=1):
    return {"id": key, "ts": ts, "v": v, "p": p}


@pytest.fixture
def make(tmp_path):
    return lambda version=8, properties=None, schema=SCHEMA: tables.Table(
        tmp_path / "t", schema, version, properties or {}
    )


@pytest.fixture
def values(lakekit):
    return lambda table, *flags: sorted((r["id"], r["v"]) for r in lakekit.rows("scan", table.root, *flags))


def peer_values(table, options=None):
    batches = hudi.HudiTableBuilder.from_base_uri(str(table.root)).build().read(options)
    return sorted((r["id"], r["v"]) for batch in batches for r in batch.to_pylist())


def changes(lakekit, table, first):
    return sorted((r["_change_type"], r["id"], r["v"]) for r in lakekit.rows("changes", table.root, "--from", first))


@every_version
def test_the_three_views_and_time_travel_agree_with_the_peer(lakekit, make, values, version):
    table = make(version, PARTITIONED)
    with table.write("INSERT") as first:
        first.base("p=1/a-0", [row(1, 5, "a"), row(2, 5, "b"), row(3, 5, "c")])
        first.base("p=2/b-0", [row(4, 5, "d", 2)])
    with table.write() as second:
        second.log("p=1/a-0", [row(1, 6, "new"), row(2, 4, "late"), row(5, 1, "added")])
        second.log("p=2/b-0", [row(4, 6, "columnar", 2)], tables.PARQUET)
    with table.write("DELETE") as third:
        third.delete("p=1/a-0", [3])
    options = hudi.HudiReadOptions

    assert values(table) == peer_values(table) == [(1, "new"), (2, "b"), (4, "columnar"), (5, "added")]
    base_only = options().with_hudi_option("hoodie.read.use.read_optimized.mode", "true")
    assert (
        values(table, "--view", "read-optimized")
        == peer_values(table, base_only)
        == values(table, "--version", first.time)
    )
    assert values(table, "--version", second.time) == peer_values(table, options().with_as_of_timestamp(second.time))
    assert values(table, "--timestamp", "2024-01-31T08:00:01.5") == [(1, "a"), (2, "b"), (3, "c"), (4, "d")]
    feed = changes(lakekit, table, second.time)
    assert [change for change in feed if change[0] in ("delete", "update_preimage")] == [
        ("delete", 3, "c"),
        ("update_preimage", 1, "a"),
        ("update_preimage", 4, "d"),
    ]
    since = options().with_query_type(hudi.HudiQueryType.Incremental).with_start_timestamp(first.completion)
    # The peer also returns key 2, whose late update changed nothing.
    updated = [value for value in peer_values(table, since) if value[0] != 2]
    assert sorted(change[1:] for change in feed if change[0] in ("insert", "update_postimage")) == updated
    assert lakekit.run("scan", table.root, "--count").stdout == "4\n"
    lakekit.run("verify", table.root, "--deep")


def test_filters_see_merged_rows_and_prune_partitions(lakekit, make, values):
    table = make(8, PARTITIONED)
    with table.write() as write:
        write.base("p=9/a-0", [row(1, 1, "old", 9)])
        write.base("p=10/b-0", [row(2, 1, "old", 10)])
        write.base("p=__HIVE_DEFAULT_PARTITION__/c-0", [row(3, 1, "none", None)])
    with table.write() as write:
        write.log("p=9/a-0", [row(1, 2, "new", 9)])
    assert values(table, "--where", "v = 'old'") == [(2, "old")]
    assert lakekit.rows("scan", table.root, "--where", "v = 'new'", "--columns", "ts") == [{"ts": 2}]
    assert values(table, "--where", "p IS NULL") == [(3, "none")]
    assert lakekit.rows("scan", table.root, "--where", "p > 9", "--explain")[0]["files_skipped_by_partition"] == 2
    [info] = lakekit.rows("info", table.root)
    assert (info["version"], info["num_files"], info["partition_columns"]) == (int(write.time), 4, ["p"])


def test_every_type_reads_the_same_from_a_log_and_a_base_file(lakekit, make):
    sample = {
        "id": 1,
        "ts": 1,
        "flag": True,
        "real": 0.1,
        "bytes": b"\0\xff",
        "small": Decimal("-0.01"),
        "large": Decimal("1" * 25 + ".5"),
        "day": date(1969, 12, 31),
        "at": datetime(2024, 1, 31, 8, 15, 0, 1, UTC),
        "list": [{"a": 1}, None],
        "map": [("k", 1.5)],
    }
    fields = pa.Table.from_pylist([{name: value for name, value in sample.items() if name != "map"}]).schema
    table = make(schema=fields.append(pa.field("map", pa.map_(pa.string(), pa.float32()))))
    rows = [sample, {"id": 2, "ts": 1}]
    with table.write() as write:
        write.base("a-0", rows)
        write.log("b-0", rows)
        write.log("c-0", rows, tables.PARQUET)
    found = lakekit.rows("scan", table.root, "--columns", ",".join(sample))
    assert found == found[:2] * 3
    assert (found[0]["small"], found[0]["map"], found[1]["list"]) == ("-0.01", {"k": 1.5}, None)


@every_version
def test_unfinished_and_rolled_back_writes_are_invisible_and_archived_ones_are_not(lakekit, make, values, version):
    table = make(version)
    with table.write() as archived:
        archived.base("a-0", [row(1, 1, "archived"), row(2, 1, "kept")])
    failed = table.begin()
    log = failed.log("a-0", [row(2, 9, "rolled back")])
    with table.write() as write:
        if version < 8:
            write.block("a-0", tables.COMMAND, {tables.TARGET: failed.time, tables.COMMAND_TYPE: "0"}, b"")
        else:
            log.unlink()
        write.log("a-0", [row(3, 1, "active")])
    unfinished = table.begin()
    unfinished.log("a-0", [row(1, 9, "unfinished")])
    unfinished.base("b-0", [row(4, 1, "unfinished")])
    archived.leave_timeline()
    failed.leave_timeline()
    assert values(table) == [(1, "archived"), (2, "kept"), (3, "active")]
    assert [entry["parameters"]["state"] for entry in lakekit.rows("history", table.root)] == ["inflight", "completed"]
    assert "archived" in lakekit.refusal("changes", table.root, "--from", 0)
    assert changes(lakekit, table, write.time) == [("insert", 3, "active")]


def test_what_only_archived_writes_could_tell_is_refused(lakekit, make, values):
    table = make(6, COW)
    with table.write() as saved:
        saved.base("a-0", [row(1, 1, "saved")])
    with table.write() as archived:
        archived.base("a-0", [row(1, 2, "archived")])
    with table.write() as active:
        active.base("b-0", [row(2, 1, "other")])
    with table.write() as last:
        last.base("a-0", [row(1, 3, "last")])
    (table.timeline / f"{saved.time}.savepoint").touch()
    after_archived = datetime.strptime(archived.time, "%Y%m%d%H%M%S%f").isoformat()
    assert values(table, "--timestamp", after_archived) == [(1, "archived")]

    archived.leave_timeline()
    assert values(table, "--version", saved.time) == [(1, "saved")]
    assert values(table, "--version", active.time) == [(1, "archived"), (2, "other")]
    assert "are archived" in lakekit.refusal("scan", table.root, "--timestamp", after_archived)
    assert "active timeline" in lakekit.refusal("scan", table.root, "--version", archived.time)
    assert "are archived" in lakekit.refusal("changes", table.root, "--from", saved.time)

    (table.root / f"a-0_0-1-2_{archived.time}.parquet").unlink()
    assert "which is gone" in lakekit.refusal("scan", table.root, "--version", active.time)
    assert "which is gone" in lakekit.refusal("changes", table.root, "--from", last.time)
    assert values(table) == [(1, "last"), (2, "other")]


def test_a_log_that_does_not_fit_the_memory_limit_is_an_error(lakekit, make):
    table = make()
    with table.write() as write:
        write.log("a-0", [row(key, 1, "x" * 40_000) for key in range(500)])
    assert "merged in memory" in lakekit.refusal("scan", table.root, "--memory-limit", "16MiB", "--format", "null")


@every_version
def test_compaction_clustering_and_overwrites(lakekit, make, values, version):
    table = make(version)
    with table.write() as write:
        stored = write.base("a-0", [row(1, 1, "a"), row(2, 1, "b")])
    with table.write() as write:
        write.delete("a-0", [2])
    compaction = table.begin("COMPACT", "compaction")
    compaction.base("a-0", stored[:1])
    with table.write() as write:
        write.log("a-0", [row(3, 1, "during")])
    assert values(table) == [(1, "a"), (3, "during")]
    compaction.complete()
    assert values(table) == [(1, "a"), (3, "during")]
    with table.write("CLUSTER", "replacecommit") as clustering:
        clustering.base("b-0", [stored[0], row(3, 1, "during")])
        clustering.replace("a-0")
    assert changes(lakekit, table, compaction.time) == [("insert", 3, "during")]
    with table.write("INSERT_OVERWRITE", "replacecommit") as overwrite:
        overwrite.base("c-0", [row(9, 1, "only")])
        overwrite.replace("b-0")
    assert values(table) == [(9, "only")]
    assert values(table, "--version", clustering.time) == [(1, "a"), (3, "during")]
    assert changes(lakekit, table, overwrite.time) == [
        ("delete", 1, "a"),
        ("delete", 3, "during"),
        ("insert", 9, "only"),
    ]


def test_a_write_that_ends_after_a_compaction_began_stays_visible(make, values):
    table = make(8)
    with table.write() as write:
        stored = write.base("a-0", [row(1, 1, "old")])
    slow = table.begin()
    slow.log("a-0", [row(1, 2, "slow")])
    with table.write("COMPACT", "compaction") as compaction:
        compaction.base("a-0", stored)
    slow.complete()
    assert values(table) == [(1, "slow")]


def test_copied_rows_are_no_change_and_a_lost_file_is_an_error(lakekit, make, values):
    table = make(6, COW)
    with table.write() as first:
        stored = first.base("a-0", [row(1, 1, "a"), row(2, 1, "b")])
    with table.write() as second:
        second.base("a-0", [stored[0], row(2, 2, "c")])
    (table.root / f"a-0_9-9-9_{second.time}.parquet").write_bytes(b"a task that was tried twice")
    assert values(table) == [(1, "a"), (2, "c")]
    assert changes(lakekit, table, second.time) == [("update_postimage", 2, "c"), ("update_preimage", 2, "b")]
    (table.root / f"a-0_0-1-2_{first.time}.parquet").unlink()
    assert "cleaner" in lakekit.refusal("scan", table.root, "--version", first.time)
    assert "instant times" in lakekit.refusal("scan", table.root, "--version", 1)
    (table.root / f"a-0_0-1-2_{second.time}.parquet").unlink()
    assert "which is gone" in lakekit.refusal("scan", table.root)
    lakekit.run("verify", table.root, code=1)


def test_a_torn_last_block_is_skipped_and_verify_tells_if_it_was_committed(lakekit, make, values):
    table = make(6)
    with table.write() as write:
        write.base("a-0", [row(1, 1, "base")])
    with table.write() as write:
        log = write.log("a-0", [row(1, 2, "log")])
    whole = log.stat().st_size
    table.begin().log("a-0", [row(1, 3, "torn")])
    log.write_bytes(log.read_bytes()[:-20])
    assert values(table) == [(1, "log")]
    lakekit.run("verify", table.root)
    log.write_bytes(log.read_bytes()[: whole - 20])
    assert values(table) == [(1, "base")]
    lakekit.run("verify", table.root, code=1)


@pytest.mark.parametrize("mode", ["EVENT_TIME_ORDERING", "COMMIT_TIME_ORDERING"])
@pytest.mark.parametrize("meta", ["true", "false"])
def test_random_updates_deletes_and_partial_updates_match_a_model(lakekit, make, mode, meta):
    chance = random.Random(1)
    table = make(9, {"hoodie.record.merge.mode": mode, "hoodie.populate.meta.fields": meta})
    model = {key: row(key, chance.randrange(1, 9), "base") for key in range(150)}
    with table.write() as write:
        write.base("a-0", list(model.values()))
    patched = set()
    for step in range(12):
        # Later writes have greater ordering values on the whole, and some are late.
        rows = [
            row(key, chance.randrange(1, 9) + step // 3, f"v{step}", step) for key in chance.sample(sorted(model), 25)
        ]
        wins = [new for new in rows if mode == "COMMIT_TIME_ORDERING" or new["ts"] >= model[new["id"]]["ts"]]
        with table.write() as write:
            if step % 4 == 0:
                write.log("a-0", wins, columns=["id", "ts", "v"])
                patched |= {new["id"] for new in wins}
                model |= {new["id"]: new | {"p": model[new["id"]]["p"]} for new in wins}
            elif step % 4 == 1:
                write.log("a-0", rows, columns=["id", "p"])
                model |= {new["id"]: model[new["id"]] | {"p": step} for new in rows}
            elif step % 4 == 2:
                # A late whole row would still fill the columns that a newer partial one lacks.
                rows = [new for new in rows if new in wins or new["id"] not in patched]
                write.log("a-0", rows, chance.choice([tables.AVRO, tables.PARQUET]))
                model |= {new["id"]: new for new in wins}
            else:
                for new in rows:
                    write.delete("a-0", [new["id"]], new["ts"])
                model = {key: held for key, held in model.items() if key not in {new["id"] for new in wins}}
        found = lakekit.rows("scan", table.root, "--columns", "id,ts,v,p")
        assert {held["id"]: held for held in found} == model, step
    replayed = {}
    for change in lakekit.rows("changes", table.root, "--from", 0):
        held = {name: change[name] for name in SCHEMA.names}
        if change["_change_type"] in ("delete", "update_preimage"):
            assert replayed.pop(held["id"]) == held
        else:
            replayed[held["id"]] = held
    assert replayed == model


def test_a_late_row_after_a_delete_is_held_against_the_base_file(make, values):
    table = make()
    with table.write() as write:
        write.base("a-0", [row(1, 5, "base"), row(2, 5, "base"), row(3, 5, "base")])
    with table.write("DELETE") as write:
        write.delete("a-0", [1, 2, 3])
    with table.write() as write:
        write.log("a-0", [row(1, 4, "late"), row(2, 5, "in time")])
    assert values(table) == [(1, "base"), (2, "in time")]


def test_added_and_widened_columns_and_deletion_flags(lakekit, make):
    table = make(schema=pa.schema({"id": pa.int64(), "ts": pa.int32()}))
    with table.write() as write:
        write.base("a-0", [{"id": 1, "ts": 1}, {"id": 2, "ts": 1}])
        write.log("a-0", [{"id": 3, "ts": 1}])
    table.schema = pa.schema({"id": pa.int64(), "ts": pa.int64(), "_hoodie_is_deleted": pa.bool_()})
    with table.write() as write:
        write.log("a-0", [{"id": 2, "ts": 2**40, "_hoodie_is_deleted": True}])
    assert lakekit.rows("scan", table.root, "--columns", "id,ts") == [{"id": 1, "ts": 1}, {"id": 3, "ts": 1}]


def test_partition_columns_that_only_the_folders_hold(lakekit, make):
    dropped = {
        "hoodie.datasource.write.drop.partition.columns": "true",
        "hoodie.datasource.write.partitionpath.urlencode": "true",
    }
    table = make(8, PARTITIONED | dropped, SCHEMA.remove(3))
    with table.write() as write:
        write.base("p=a%2Fb/a-0", [row(1, 1)])
        write.log("p=a%2Fb/a-0", [row(2, 1)])
    assert lakekit.rows("scan", table.root, "--columns", "p") == [{"p": "a/b"}] * 2


@pytest.mark.parametrize(
    "name, value, words",
    [
        ("hoodie.table.version", "5", "version 5"),
        ("hoodie.table.base.file.format", "ORC", "ORC"),
        ("hoodie.table.base.file.format", "LANCE", "LANCE"),
        ("hoodie.bootstrap.base.path", "/elsewhere", "bootstrap"),
        ("hoodie.record.merge.mode", "CUSTOM", "CUSTOM"),
        ("hoodie.compaction.payload.class", "com.example.Payload", "com.example.Payload"),
        ("hoodie.table.partial.update.mode", "IGNORE_DEFAULTS", "IGNORE_DEFAULTS"),
    ],
)
def test_settings_that_cannot_be_honoured_are_refused_by_name(lakekit, make, name, value, words):
    table = make(8, {name: value})
    with table.write() as write:
        write.log("a-0", [row(1, 1)])
    assert words in lakekit.refusal("scan", table.root)


def test_files_outside_the_naming_of_hudi_are_not_blamed_on_the_cleaner(lakekit, make):
    table = make(6, COW | {"hoodie.populate.meta.fields": "false"})
    with table.write() as write:
        name = "part-00000-c000.snappy.parquet"
        write.store(name, name, tables.parquet_bytes(write.stamped("", [row(1, 1)])), {"numWrites": 1})
        write.stats[""][0]["path"] += f"_{write.time}_hudiext"
    refusal = lakekit.refusal("scan", table.root)
    assert name in refusal and "XTable" in refusal and "cleaner" not in refusal


def test_files_that_cannot_be_read_are_refused_by_name_and_so_are_writes(lakekit, make, tmp_path):
    table = make()
    with table.write() as write:
        write.log("a-0", [row(1, 1)], tables.HFILE)
    assert "HFile log blocks" in lakekit.refusal("scan", table.root)
    (table.root / f"b-0_0-1-2_{write.time}.hfile").touch()
    assert "HFile base files" in lakekit.refusal("scan", table.root)
    assert "convert" in lakekit.refusal("write", table.root, "-", stdin="id\n1\n")
    history = {"schemas": [{"fields": [{"id": 1, "name": name}]} for name in ("old", "new")]}
    (table.root / ".hoodie/.schema").mkdir()
    (table.root / f".hoodie/.schema/{write.time}.schemacommit").write_text(json.dumps(history))
    assert "renamed" in lakekit.refusal("scan", table.root)
