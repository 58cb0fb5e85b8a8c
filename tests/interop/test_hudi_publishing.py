"""`sync --target-format hudi`, as hudi-rs and lakekit read it."""

import datetime as dt
import json
import shutil
import subprocess
import zlib
from decimal import Decimal

import pytest
from harness import BUILD, ROOT, peer
from hudi_publishing import KINDS, Publication, bag, check_queries, crash_states, listing, play, publish_every_type

pa = peer("pyarrow")
hudi = peer("hudi")
IDS = pa.schema({"id": pa.int64(), "v": pa.string()})


class HudiRs:
    @staticmethod
    def snapshot(path, options=None):
        batches = hudi.HudiTableBuilder.from_base_uri(str(path)).build().read(options)
        return [row for batch in batches for row in batch.to_pylist()]

    def as_of(self, path, instant):
        return self.snapshot(path, hudi.HudiReadOptions().with_as_of_timestamp(instant))

    def between(self, path, after, until):
        incremental = hudi.HudiReadOptions().with_query_type(hudi.HudiQueryType.Incremental)
        return self.snapshot(path, incremental.with_start_timestamp(after).with_end_timestamp(until))


@pytest.fixture
def table(lakekit, tmp_path):
    return Publication(lakekit, tmp_path)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_the_three_queries_give_the_rows_of_the_source(lakekit, tmp_path, kind, seed):
    table = play(lakekit, tmp_path, kind, seed, steps=9)
    assert len(list(table.target.glob(".hoodie/*.commit"))) < len(table.states)
    check_queries(HudiRs(), table, looks_back=[1, 2, 3])
    rows = table.rows_of(table.target)
    assert bag(rows) == table.states[-1][1]
    assert len({row["_hoodie_record_key"] for row in rows}) == len(rows)
    assert all((table.target / row["_hoodie_partition_path"] / row["_hoodie_file_name"]).exists() for row in rows)
    lakekit.run("verify", table.target, "--deep")


def test_every_type_arrives(lakekit, tmp_path):
    table = publish_every_type(lakekit, tmp_path)
    check_queries(HudiRs(), table, looks_back=[1])
    assert bag(table.rows_of(table.target)) == table.states[-1][1]


def test_a_kill_or_a_power_cut_shows_the_old_rows_or_the_new(tmp_path):
    states = crash_states(tmp_path)
    assert len({tuple(rows) for _, rows in states}) == 4
    for path, rows in states:
        if (path / ".hoodie" / "hoodie.properties").exists():
            assert sorted(f"{row['id']},{row['p']}" for row in HudiRs.snapshot(path)) == rows, path
        else:
            assert not rows


def test_a_target_of_the_first_format_goes_on(table):
    """Its last write has taken its turn, and its instant is still inflight."""
    shutil.copytree(ROOT / "tests/fixtures/hudi-target/v1", table.folder, dirs_exist_ok=True)
    assert bag(HudiRs.snapshot(table.target)) == bag([{"id": 1, "v": "v3"}])
    table.publish()
    assert not table.states and bag(HudiRs.snapshot(table.target)) == bag([{"id": 1, "v": "v4"}])
    table.load([{"id": 1, "v": "v5"}], IDS, command="upsert")
    table.publish()
    assert bag(HudiRs.snapshot(table.target)) == bag([{"id": 1, "v": "v5"}])


def test_a_program_that_calls_plain_sync_links_no_publisher():
    def symbols(program):
        return subprocess.run(["nm", BUILD / "tests" / program], capture_output=True, check=True).stdout

    assert b"6detail10publishing" in symbols("test_ops_publish")
    assert b"6detail10publishing" not in symbols("test_ops_sync")


def test_the_table_is_laid_out_as_hudi_does_it(table):
    schema = pa.schema({"a": pa.string(), "b": pa.date32(), "c": pa.decimal128(5, 2), "p": pa.string(), "q": pa.int8()})
    row = {"a": "", "b": dt.date(2024, 1, 31), "c": Decimal("1.50"), "p": "x/y<", "q": None}
    table.load([row], schema, "--key", "a,b,c", "--ordering", "c", "--partition-by", "p,q")
    table.publish()
    [(instant, _)] = table.states
    timeline = table.target / ".hoodie"
    settings = dict(line.split("=", 1) for line in (timeline / "hoodie.properties").read_text().splitlines())
    assert settings["hoodie.table.checksum"] == str(zlib.crc32(b".target"))
    layout = [settings[f"hoodie.table.{name}"] for name in ("recordkey.fields", "precombine.field", "partition.fields")]
    assert layout == ["a,b,c", "c", "p,q"]
    assert {path.name for path in timeline.glob("2*")} == {
        f"{instant}.{state}" for state in ("commit.requested", "inflight", "commit")
    }
    [stored] = HudiRs.snapshot(table.target)
    assert stored["_hoodie_record_key"] == "a:__empty__,b:2024-01-31,c:1.50"
    assert stored["_hoodie_partition_path"] == "p=x%2Fy</q=__HIVE_DEFAULT_PARTITION__"
    marker = table.target / stored["_hoodie_partition_path"] / ".hoodie_partition_metadata"
    assert marker.read_text().split() == [f"commitTime={instant}", "partitionDepth=2"]


def test_a_large_change_stays_within_the_memory_limit_and_keys_stay_in_their_groups(lakekit, tmp_path):
    table = Publication(lakekit, tmp_path, flags=["--memory-limit", "16MiB", "--target-size", "256KiB"])
    table.load([{"id": key, "v": f"{key * key:x}" * 4} for key in range(150_000)], IDS, "--key", "id")

    def groups():
        lakekit.run(*table.sync_arguments())
        return {row["id"]: row["_hoodie_file_name"][:36] for row in HudiRs.snapshot(table.target)}

    before = groups()
    lakekit.run("update", table.source, "--set", "v = 'new'", "--where", "id % 2 = 0 and id < 100000")
    assert groups() == before and len(set(before.values())) > 2
    [last, _] = lakekit.rows("history", table.target)
    assert [last["metrics"][name] for name in ("numInserts", "numUpdateWrites", "numDeletes")] == ["0", "50000", "0"]
    assert int(last["metrics"]["numFiles"]) < len(set(before.values()))


@pytest.mark.parametrize(
    ("columns", "flags", "words"),
    [
        ("id long, `a-b` int", [], "'a-b': a name has only"),
        ("id long, s struct<`é`: int>", [], "'s.é': a name has only"),
        ("id long, _hoodie_is_deleted boolean", [], "are its own"),
        ("id long, m map<int, int>", [], "keys of a map"),
        ("id long, t timestamp_ntz", [], "no type timestamp_ntz"),
        ("id long, t timestamp", ["--partition-by", "t"], "a partition column must be"),
        ("id double", ["--key", "id"], "a record key cannot"),
    ],
)
def test_what_hudi_cannot_hold_is_refused_before_anything_is_written(lakekit, table, columns, flags, words):
    lakekit.run("write", table.source, "-", "--input-format", "csv", "--schema", columns, *flags, stdin="id\n1\n")
    before = listing(table.folder)
    assert words in lakekit.refusal(*table.sync_arguments())
    assert listing(table.folder) == before and not table.target.exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [(["--rename-column", "v=w"], "lacks its column 'v'"), (["--property", "lakekit.key=v"], "its key is (id)")],
)
def test_a_change_that_hudi_cannot_follow_is_refused(lakekit, table, change, words):
    table.load([{"id": 1, "v": "a"}], IDS, "--key", "id", "--property", "delta.columnMapping.mode=name")
    table.publish()
    lakekit.run("alter", table.source, *change)
    before = listing(table.target)
    assert words in lakekit.refusal(*table.sync_arguments())
    assert listing(table.target) == before


def test_a_column_that_is_dropped_and_added_again_is_empty(lakekit, table):
    table.load([{"id": 1, "v": "a"}], IDS, "--property", "delta.columnMapping.mode=name")
    table.publish()
    lakekit.run("alter", table.source, "--drop-column", "v")
    lakekit.run("alter", table.source, "--add-column", "v string")
    table.publish()
    assert bag(HudiRs.snapshot(table.target)) == bag([{"id": 1}])


@pytest.mark.parametrize("name", ["commit", "commit.requested", "replacecommit", "savepoint", "clean"])
def test_a_table_that_another_writer_has_touched_is_left_alone(lakekit, table, name):
    table.load([{"id": 1, "v": "a"}], IDS)
    table.publish()
    # Earlier than ours, as from a writer whose clock is behind.
    (table.target / ".hoodie" / f"20200101000000000.{name}").write_text(json.dumps({"extraMetadata": {}}))
    table.load([{"id": 2, "v": "b"}], IDS)
    before = listing(table.target)
    assert "has taken this table over" in lakekit.refusal(*table.sync_arguments(), "--reset")
    assert listing(table.target) == before


def test_a_target_of_the_other_format_is_refused(lakekit, table):
    table.load([{"id": 1, "v": "a"}], IDS)
    table.publish()
    lakekit.run("sync", table.source, table.folder / "delta")
    assert "--target-format hudi" in lakekit.refusal("sync", table.source, table.target, "--mode", "mirror", "--reset")
    refusal = lakekit.refusal("sync", table.source, table.folder / "delta", "--target-format", "hudi")
    assert "choose an empty folder" in refusal
    assert lakekit.rows(*table.sync_arguments(), "--status")[0]["pending_files"] == 0
