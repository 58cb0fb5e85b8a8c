"""Hudi on Spark reads what lakekit publishes, and the other way round. `-k short` picks the part that CI runs."""

import datetime as dt
import random
import subprocess
from decimal import Decimal

import pytest
from harness import peer, wait_until
from hudi_publishing import Publication, bag, check_queries, crash_states, listing, play, publish_every_type
from spark_session import Spark, SparkError

pa = peer("pyarrow")
LEAN = {"hoodie.metadata.enable": "false"}  # which halves the time of a write
VERSION_6 = {"hoodie.write.table.version": "6", "hoodie.write.auto.upgrade": "false"}


class Hudi:
    def __init__(self, spark):
        self.spark = spark

    def view(self, path, **options):
        listed = "".join(f", '{name}' '{value}'" for name, value in options.items())
        self.spark.sql(f"create or replace temporary view t using hudi options (path '{path}'{listed})")

    def snapshot(self, path, **options):
        self.view(path, **options)
        # As pyarrow gives a map.
        return [
            {**row, "prices": list(row["prices"].items())} if row.get("prices") else row
            for row in self.spark.sql("select * from t")
        ]

    def as_of(self, path, instant):
        return self.snapshot(path, **{"as.of.instant": instant})

    def between(self, path, after, until):
        options = {"query.type": "incremental", "read.begin.instanttime": after, "read.end.instanttime": until}
        return self.snapshot(path, **{f"hoodie.datasource.{name}": value for name, value in options.items()})

    def write(self, path, query, operation="upsert", **options):
        fixed = {"hoodie.embed.timeline.server": "false", "hoodie.datasource.write.operation": operation}
        self.spark.sql(query, {"path": str(path), "format": "hudi", "mode": "append", **fixed, **options})

    def write_changed(self, path, where, changes, **options):
        """Writes the table's own rows with some columns changed, and names no key: the table says what it is."""
        self.view(path)
        names = [row["col_name"] for row in self.spark.sql("describe t") if not row["col_name"].startswith("_hoodie")]
        columns = ", ".join(f"{changes.get(name, f'`{name}`')} as `{name}`" for name in names)
        self.write(path, f"select {columns} from t where {where}", **options)


@pytest.fixture(scope="module")
def hudi(tmp_path_factory):
    with Spark(tmp_path_factory.mktemp("spark"), "hudi") as session:
        yield Hudi(session)


def check_taken_over(lakekit, hudi, table, expected):
    assert bag(hudi.snapshot(table.target)) == bag(table.rows_of(table.target)) == bag(expected)
    before = listing(table.target)
    assert "has taken this table over" in lakekit.refusal(*table.sync_arguments())
    assert listing(table.target) == before


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        pytest.param("keyed", {}, id="upgraded"),  # to table version 8, with a metadata table
        pytest.param("keyed", VERSION_6 | LEAN, id="short"),
        pytest.param("deletion-vectors", VERSION_6 | LEAN, id="deletion-vectors"),
    ],
)
def test_hudi_reads_a_mirror_and_takes_it_over(lakekit, hudi, tmp_path, kind, options):
    table = play(lakekit, tmp_path, kind, seed=3, steps=9)
    check_queries(hudi, table, looks_back=[1, 3])
    with pytest.raises(SparkError, match="Cleaner cleaned up"):
        hudi.as_of(table.target, table.states[0][0])

    # An odd id comes with a later ordering value and wins; an even one comes too late.
    rows = table.rows_of(table.target)
    changes = {"ts": "if(id % 2 = 1, 100L, -1L)", "note": "'spark'"}
    hudi.write_changed(table.target, "true", changes, **options)
    expected = [{**row, "ts": 100, "note": "spark"} if row["id"] % 2 else row for row in rows]
    check_taken_over(lakekit, hudi, table, expected)


@pytest.mark.parametrize("kind", [pytest.param("append", id="short-append"), "keyless"])
def test_hudi_reads_a_table_without_a_key_and_adds_to_it(lakekit, hudi, tmp_path, kind):
    table = play(lakekit, tmp_path, kind, seed=4, steps=9)
    check_queries(hudi, table, looks_back=[3])
    rows = table.rows_of(table.target)
    hudi.write_changed(table.target, f"id = {rows[0]['id']}", {"id": "-1L"}, operation="insert", **LEAN)
    check_taken_over(lakekit, hudi, table, [*rows, {**rows[0], "id": -1}])


def test_short_every_type_survives_a_rewrite_by_hudi(lakekit, hudi, tmp_path):
    table = publish_every_type(lakekit, tmp_path)
    check_queries(hudi, table, looks_back=[1])
    rows = table.rows_of(table.target)
    hudi.write_changed(table.target, "id = 3", {"text": "'spark'"}, **LEAN)
    check_taken_over(lakekit, hudi, table, [{**row, "text": "spark"} if row["id"] == 3 else row for row in rows])


@pytest.mark.parametrize(("key", "partitions"), [("n,s,d,at,c,b", "p"), ("at", "p,d"), ("c", "b,n")])
def test_hudi_finds_our_keys_and_partitions(lakekit, hudi, tmp_path, key, partitions):
    table = Publication(lakekit, tmp_path)
    at = dt.datetime(2024, 1, 31, 8, 15, 0, 250001, dt.UTC)
    row = {"n": -1, "s": "", "d": at.date(), "at": at, "c": Decimal("0.050"), "b": True, "p": "x/<y> é", "v": "ours"}
    table.load([row], pa.Table.from_pylist([row]).schema, "--key", key, "--partition-by", partitions)
    table.publish()
    hudi.write_changed(table.target, "true", {"v": "'spark'"}, **LEAN)
    check_taken_over(lakekit, hudi, table, [{**row, "v": "spark"}])


def test_hudi_cleans_archives_and_rolls_back_what_we_left(lakekit, hudi, tmp_path):
    table = play(lakekit, tmp_path, "keyed", seed=5, steps=9)
    published = set(table.target.glob("*/*.parquet"))
    lakekit.run("update", table.source, "--set", "note = 'never'")
    with subprocess.Popen([*lakekit.argv, *map(str, table.sync_arguments()), "--bandwidth", "4KiB"]) as publisher:
        wait_until(lambda: len(set(table.target.glob("*/*.parquet")) - published) >= 2, publisher)
        publisher.kill()
    unfinished = set(table.target.glob("*/*.parquet")) - published
    rows = table.rows_of(table.target)
    assert bag(rows) == table.states[-1][1]
    housekeeping = {
        "hoodie.clean.commits.retained": "1",
        "hoodie.keep.min.commits": "2",
        "hoodie.keep.max.commits": "3",
    }
    hudi.write_changed(table.target, "true", {"ts": "100L"}, **housekeeping, **LEAN)
    assert not any(path.exists() for path in unfinished)
    assert list(table.target.glob(".hoodie/timeline/history/*.parquet"))
    check_taken_over(lakekit, hudi, table, [{**row, "ts": 100} for row in rows])


@pytest.mark.parametrize("stride", [pytest.param(12, id="short"), pytest.param(1, id="all")])
def test_a_kill_or_a_power_cut_shows_the_old_rows_or_the_new(hudi, tmp_path, stride):
    for path, rows in crash_states(tmp_path)[::stride]:
        if (path / ".hoodie" / "hoodie.properties").exists():
            assert sorted(f"{row['id']},{row['p']}" for row in hudi.snapshot(path)) == rows, path


OVERWRITE = {"hoodie.datasource.write.payload.class": "org.apache.hudi.common.model.OverwriteWithLatestAvroPayload"}
BY_EVENT = {"hoodie.datasource.write.payload.class": "org.apache.hudi.common.model.DefaultHoodieRecordPayload"}
SERVICES = {
    "compact": {"hoodie.compact.inline": "true", "hoodie.compact.inline.max.delta.commits": "1"},
    "cluster": {"hoodie.clustering.inline": "true", "hoodie.clustering.inline.max.commits": "1"},
}


class Written:
    """A table that Spark writes, with the columns id, ts, v and p."""

    def __init__(self, lakekit, hudi, path, version, table_type, payload):
        self.lakekit, self.hudi, self.path = lakekit, hudi, path
        self.options = {
            "hoodie.table.name": "t",
            "hoodie.write.table.version": str(version),
            "hoodie.write.auto.upgrade": "false",
            "hoodie.datasource.write.table.type": table_type,
            "hoodie.datasource.write.recordkey.field": "id",
            "hoodie.datasource.write.precombine.field": "ts",
            "hoodie.datasource.write.partitionpath.field": "p",
            "hoodie.parquet.small.file.limit": "0",  # so that updates go to the logs
            **payload,
            **LEAN,
        }

    def write(self, rows, operation="upsert", **options):
        # The ordering field is an int: Hudi 1.0 cannot read its own log once a long has followed a delete.
        values = ", ".join(f"({key}L, {ts}, '{text}', 'p{key % 2}')" for key, ts, text in rows)
        query = f"select * from values {values} as source(id, ts, v, p)"
        self.hudi.write(self.path, query, operation, **self.options, **options)

    def agree(self):
        """Returns the rows, which both read alike, commit times included."""
        theirs, ours = self.hudi.snapshot(self.path), self.lakekit.rows("scan", self.path)
        names = ["id", "ts", "v", "p", "_hoodie_commit_time"]
        assert sorted([row[name] for name in names] for row in ours) == sorted(
            [row[name] for name in names] for row in theirs
        )
        return ours

    def fail_last_write(self):
        """Leaves it unfinished, so that the next write rolls it back."""
        commits = [path for path in (self.path / ".hoodie").rglob("2*commit") if "metadata" not in path.parts]
        max(commits, key=lambda path: path.name).unlink()


@pytest.mark.parametrize(
    ("seed", "version", "table_type", "payload"),
    [
        pytest.param(0, 8, "MERGE_ON_READ", BY_EVENT, id="short-8-mor-event-time"),
        pytest.param(1, 6, "MERGE_ON_READ", BY_EVENT, id="6-mor-event-time"),
        pytest.param(2, 8, "MERGE_ON_READ", OVERWRITE, id="8-mor-commit-time"),
        pytest.param(3, 6, "MERGE_ON_READ", OVERWRITE, id="6-mor-commit-time"),
        pytest.param(4, 8, "COPY_ON_WRITE", BY_EVENT, id="8-cow"),
    ],
)
def test_we_read_what_hudi_writes(lakekit, hudi, tmp_path, seed, version, table_type, payload):
    rng = random.Random(seed)
    table = Written(lakekit, hudi, tmp_path / "t", version, table_type, payload)
    table.write([(key, 5, "first") for key in range(10)])
    steps = ["upsert", "delete", "fail", "cluster", "compact" if table_type == "MERGE_ON_READ" else "upsert"]
    rng.shuffle(steps)
    versions = {}
    for number, step in enumerate(["upsert", *steps, "upsert"]):
        rows = [(key, rng.randrange(1, 10), f"{step} {number}") for key in rng.sample(range(12), 5)]
        table.write(rows, "delete" if step == "delete" else "upsert", **SERVICES.get(step, {}))
        if step == "fail":
            table.fail_last_write()
        versions[lakekit.rows("info", table.path)[0]["version"]] = bag(table.agree())
    done = {entry["operation"] for entry in lakekit.rows("history", table.path)}
    assert done >= {"UPSERT", "DELETE", "ROLLBACK", "CLUSTER"} | ({"COMPACT"} if "compact" in steps else set())
    for instant, rows in versions.items():
        assert bag(lakekit.rows("scan", table.path, "--version", instant)) == rows
    lakekit.run("verify", table.path, "--deep")


@pytest.mark.parametrize("version", [6, 8])
def test_the_overwriting_payload_does_not_order_log_records(lakekit, hudi, tmp_path, version):
    table = Written(lakekit, hudi, tmp_path / "t", version, "MERGE_ON_READ", OVERWRITE)
    table.write([(1, 5, "base"), (3, 5, "base")])
    table.write([(1, 9, "greater"), (3, 9, "greater")])
    table.write([(1, 7, "later")])
    table.write([(3, 7, "")], "delete")
    assert list(table.path.rglob(".*.log.*"))
    assert [row["v"] for row in table.agree()] == ["later"]
