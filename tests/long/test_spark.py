"""lakekit and Apache Spark take turns on the same tables. `-k short` picks the part that CI runs."""

import datetime as dt
import json
from decimal import Decimal

import logs
import pytest
from harness import ROOT, peer
from spark_session import Spark, SparkError
from test_docs import blocks, check, compile_cpp

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with Spark(tmp_path_factory.mktemp("spark")) as session:
        yield session


def plain(value):
    """One spelling for what pyarrow and PySpark give."""
    if isinstance(value, dict):
        return [[plain(key), plain(item)] for key, item in value.items()]
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dt.datetime):
        return value.replace(tzinfo=None)
    return bytes(value) if isinstance(value, bytearray) else value


def in_order(rows):
    return sorted(repr(plain(row)) for row in rows)


class Shared:
    """One table, and both engines."""

    def __init__(self, lakekit, spark, folder):
        self.lakekit, self.spark, self.folder = lakekit, spark, folder
        self.path = folder / "t"

    def ours(self, command, *flags, **options):
        return self.lakekit.run(command, self.path, *flags, **options)

    def load(self, rows, *flags, command="write", schema=None, **options):
        pq.write_table(pa.Table.from_pylist(rows, schema), self.folder / "in.parquet")
        return self.ours(command, self.folder / "in.parquet", *flags, **options)

    def theirs(self, statement):
        """`$t` is the table."""
        return self.spark.sql(statement.replace("$t", f"delta.`{self.path}`"))

    def our_rows(self, *flags, command="scan"):
        self.ours(command, *flags, "--output", self.folder / "out.parquet")
        return pq.read_table(self.folder / "out.parquet").to_pylist()

    def agree(self, expected=None, where="true", version=None):
        """Both read the same rows, which are `expected` if that is given. Returns their ids."""
        as_of = "" if version is None else f"version as of {version}"
        seen = self.theirs(f"select * from $t {as_of} where {where}")
        flags = [] if version is None else ["--version", version]
        assert in_order(self.our_rows("--where", where, *flags)) == in_order(seen)
        assert expected is None or in_order(seen) == in_order(expected)
        return sorted(row["id"] for row in seen)

    def version(self):
        return self.lakekit.rows("info", self.path)[0]["version"]

    def newest_commit(self):
        return (self.path / "_delta_log" / f"{self.version():020}.json").read_text()

    def keep_only_newest_checkpoint(self):
        """Deletes what is older, and moves the table so that Spark has nothing cached."""
        log = self.path / "_delta_log"
        newest = max(file.name[:20] for file in log.glob("*.checkpoint*"))
        for file in log.glob("0*"):
            if file.name < newest or file.suffix == ".crc":
                file.unlink()
        self.path = self.path.rename(f"{self.path}-moved")


@pytest.fixture
def table(lakekit, spark, tmp_path):
    return Shared(lakekit, spark, tmp_path)


def numbered(ids, v="a"):
    return [{"id": number, "v": v} for number in ids]


def properties(*settings):
    return [word for setting in settings for word in ("--property", setting)]


MOMENT = dt.datetime(2024, 1, 31, 8, 15, 0, 456789)
FLAT = {
    "flag": (pa.bool_(), True, False),
    "tiny": (pa.int8(), -128, 127),
    "small": (pa.int16(), -32768, 32767),
    "whole": (pa.int32(), -(2**31), 2**31 - 1),
    "big": (pa.int64(), -(2**63), 2**63 - 1),
    "single": (pa.float32(), 1.5, float("-inf")),
    "real": (pa.float64(), 1e-300, float("nan")),
    "money": (pa.decimal128(9, 2), Decimal("-0.01"), Decimal("9999999.99")),
    "wide": (pa.decimal128(38, 10), Decimal("1.0000000001"), Decimal("-" + "9" * 28 + "." + "9" * 10)),
    "text": (pa.string(), "a/b% c+é:=", "z" * 40 + "\U0001f600"),
    "day": (pa.date32(), dt.date(2024, 2, 29), dt.date(1969, 12, 31)),
    "at": (pa.timestamp("us", "UTC"), MOMENT, dt.datetime(1969, 12, 31, 23, 59, 59, 999999)),
    "local": (pa.timestamp("us"), MOMENT, dt.datetime(1950, 1, 1)),
}
POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
OTHERS = {
    "bytes": (pa.binary(), b"\x00\xff", b""),
    "list": (pa.list_(pa.list_(pa.int64())), [[1, None], [], None], []),
    "point": (POINT, {"x": 1, "tags": ["a"]}, {"x": None, "tags": None}),
    "map": (pa.map_(pa.string(), POINT), [("k", {"x": 2, "tags": []}), ("none", None)], []),
}


def samples(columns):
    """Two rows of values and one of nulls, and their schema."""
    rows = [{"id": row, **{name: (*values, None)[row] for name, (_, *values) in columns.items()}} for row in range(3)]
    return rows, pa.schema([("id", pa.int64()), *((name, kind) for name, (kind, *_) in columns.items())])


def copied_by_spark(table, rows, columns):
    table.theirs(f"insert into $t select id + 3, {', '.join(f'`{name}`' for name in columns)} from $t")
    return rows + [{**row, "id": row["id"] + 3} for row in rows]


def test_short_all_types(table):
    rows, schema = samples(FLAT | OTHERS)
    table.load(rows, schema=schema)
    table.agree(copied_by_spark(table, rows, FLAT | OTHERS))


def test_short_turns_on_a_partitioned_table_with_deletion_vectors(table):
    rows = [{"id": number, "v": "a", "p": f"x/{number % 2} %"} for number in range(20)]
    table.load(rows, "--partition-by", "p", "--key", "id", "--table-type", "mor")
    table.ours("delete", "--where", "id = 0")
    assert "deletionVector" in table.newest_commit()
    table.theirs("delete from $t where id = 2")
    assert "deletionVector" in table.newest_commit()
    table.load([{"id": 4, "v": "b", "p": None}], command="upsert")
    table.ours("checkpoint")
    table.keep_only_newest_checkpoint()
    table.agree([row for row in rows if row["id"] not in (0, 2, 4)] + [{"id": 4, "v": "b", "p": None}])


def test_short_the_readme_s_appender_takes_turns_with_spark(table):
    source = table.folder / "readme.cpp"
    source.write_text(blocks(ROOT / "README.md", "cpp")[0])
    program = compile_cpp(source)
    table.path = table.folder / "readings"
    check([program], table.folder)
    table.theirs("insert into $t values ('attic', 40)")
    check([program], table.folder)
    expected = [("attic", 40), ("cellar", 12), ("cellar", 12), ("roof", 31.5), ("roof", 31.5)]
    for rows in (
        table.theirs("select * from $t"),
        peer("deltalake").DeltaTable(table.path).to_pyarrow_table().to_pylist(),
    ):
        assert sorted((row["sensor"], row["celsius"]) for row in rows) == expected


def test_short_column_mapping_and_change_feed(table):
    table.load(numbered(range(3)), *properties("delta.columnMapping.mode=name", "delta.enableChangeDataFeed=true"))
    table.ours("alter", "--rename-column", "v=odd name")
    table.ours("update", "--set", "`odd name` = 'b'", "--where", "id = 1")
    table.theirs("insert into $t values (3, 'c')")
    columns = ["id", "odd name", "_change_type", "_commit_version"]
    seen = table.theirs(f"select `{'`, `'.join(columns)}` from table_changes('$t', 2)")
    ours = [{name: row[name] for name in columns} for row in table.our_rows("--from", 2, command="changes")]
    expected = [(1, "a", "update_preimage", 2), (1, "b", "update_postimage", 2), (3, "c", "insert", 3)]
    assert in_order(seen) == in_order(ours) == in_order(dict(zip(columns, row, strict=True)) for row in expected)


def test_partitions_of_every_type(table):
    rows, schema = samples(FLAT)
    table.load(rows, "--partition-by", ",".join(FLAT), schema=schema)
    table.agree(copied_by_spark(table, rows, FLAT))
    assert table.agree(where=f"at = timestamp '{MOMENT}' and text = 'a/b% c+é:=' and money < 0") == [0, 3]


def test_each_prunes_rightly_with_the_other_s_statistics(table):
    rows, schema = samples(FLAT)
    table.load(rows, "--commit-every", 1, schema=schema)
    copied_by_spark(table, rows, FLAT)
    assert table.agree(where=f"at >= timestamp '{MOMENT}' and wide = 1.0000000001") == [0, 3]
    assert table.agree(where=f"real > 5 and text > '{'z' * 40}' and big = {2**63 - 1}") == [1, 4]
    assert table.agree(where="day is null and local is null") == [2, 5]


@pytest.mark.parametrize("compression", ["zstd", "snappy", "none"])
def test_every_encoding_that_we_choose(table, compression):
    rows = [
        {"id": n, "few": n % 7, "word": f"w{n % 50}", "name": f"name-{n * 7919}", "real": n / 3 if n % 5 else None}
        for n in range(60_000)
    ]
    table.load(rows, "--compression", compression, "--key", "id")
    sums = table.theirs("select sum(id * few) a, count(distinct word, name) b, count(real) c from $t")
    assert sums == [{"a": sum(n * (n % 7) for n in range(60_000)), "b": 60_000, "c": 48_000}]
    table.agree([rows[45_678]], where="id = 45678")


@pytest.mark.parametrize(
    "settings",
    [
        [],
        ["delta.checkpointPolicy=v2"],
        ["delta.checkpoint.writeStatsAsStruct=true", "delta.checkpoint.writeStatsAsJson=false"],
    ],
    ids=["classic", "v2", "parsed-statistics"],
)
def test_each_reads_the_other_s_checkpoints(table, settings):
    table.load(
        numbered([0]), "--partition-by", "v", "--txn", "app:7", *properties("delta.checkpointInterval=2", *settings)
    )
    table.load(numbered([1], None))
    table.ours("checkpoint")
    table.keep_only_newest_checkpoint()
    table.theirs("insert into $t values (2, 'b')")
    assert list((table.path / "_delta_log").glob(f"{2:020}.checkpoint*"))
    table.keep_only_newest_checkpoint()
    assert table.agree(where="id > 0") == [1, 2]
    assert table.lakekit.rows("info", table.path)[0]["transactions"] == {"app": 7}


def test_change_feed_of_merges_and_deletion_vectors(table):
    table.theirs(
        "create table $t using delta tblproperties (delta.enableChangeDataFeed = true, "
        "delta.enableDeletionVectors = true) as select id, 'a' v from range(10)"
    )
    table.load(numbered([1, 10], "ours"), "--key", "id", command="upsert")
    table.theirs(
        "merge into $t t using (select explode(array(2, 11)) id, 'theirs' v) s on t.id = s.id "
        "when matched then update set * when not matched then insert *"
    )
    table.ours("delete", "--where", "id in (1, 3)")
    table.theirs("delete from $t where id = 4")
    table.ours("optimize")
    assert table.agree() == [0, 2, *range(5, 12)]
    columns = ["id", "v", "_change_type", "_commit_version"]
    seen = table.theirs(f"select {', '.join(columns)} from table_changes('$t', 0)")
    assert len(seen) == 10 + 3 + 3 + 2 + 1
    assert in_order({name: row[name] for name in columns} for row in table.our_rows(command="changes")) == in_order(
        seen
    )


@pytest.mark.parametrize("mode", ["name", "id"])
def test_column_mapping_with_renames_and_drops(table, mode):
    table.theirs(
        f"create table $t (id long, s struct<a: int>, c string, p string) using delta partitioned by (p) "
        f"tblproperties (delta.columnMapping.mode = '{mode}')"
    )
    table.load([{"id": 0, "s": {"a": 1}, "c": "old", "p": "x"}])
    table.theirs("alter table $t rename column p to q")
    table.ours("alter", "--drop-column", "c")
    table.ours("alter", "--add-column", "c string")
    table.theirs("insert into $t values (1, struct(2), 'y', 'new')")
    table.agree([{"id": 0, "s": {"a": 1}, "q": "x", "c": None}, {"id": 1, "s": {"a": 2}, "q": "y", "c": "new"}])


def test_each_keeps_the_other_s_constraints(table):
    table.load(numbered([1]), "--schema", "id long, v string not null")
    table.ours("alter", "--add-constraint", "positive=id > 0")
    table.theirs("alter table $t add constraint lower_case check (v is null or v like 'a%' or v in ('b', 'c'))")
    with pytest.raises(SparkError, match="positive"):
        table.theirs("insert into $t values (-1, 'a')")
    with pytest.raises(SparkError, match="NOT NULL"):
        table.theirs("insert into $t values (2, null)")
    assert "lower_case" in table.load(numbered([2], "X"), code=1).stderr
    table.load(numbered([3], "b"))
    assert table.agree() == [1, 3]


def test_each_restores_and_travels_through_the_other_s_versions(table):
    table.load(numbered(range(10)), "--table-type", "mor")
    table.theirs("delete from $t where id < 2")
    table.load([{"id": 20, "w": 1.5}], "--mode", "overwrite", "--overwrite-schema")
    table.theirs("restore table $t to version as of 1")
    table.agree(numbered(range(2, 10)))
    table.ours("restore", "--version", 0)
    table.agree(numbered(range(10)))
    table.agree([{"id": 20, "w": 1.5}], version=2)
    history = [row["operation"] for row in table.theirs("describe history $t")]
    assert history == [row["operation"] for row in table.lakekit.rows("history", table.path)]


def test_z_order_and_vacuum_by_each(table):
    rows = [{"id": n, "x": n * 37 % 100, "y": n * 61 % 101} for n in range(4000)]
    table.load(rows, "--commit-every", 1000, "--table-type", "mor")
    table.theirs("optimize $t zorder by (x, y)")
    table.ours("optimize", "--zorder", "y,x", "--target-size", "4KiB")
    table.ours("delete", "--where", "id = 0")
    table.ours("index")
    table.theirs("vacuum $t retain 0 hours")
    table.theirs("delete from $t where id = 1")
    table.ours("vacuum", "--retain", "0s", "--force")
    assert len(list(table.path.glob("*.parquet"))) == len(table.lakekit.rows("files", table.path)) > 1
    table.agree(rows[2:])
    table.agree([row for row in rows[2:] if row["x"] < 5 and row["y"] < 50], where="x < 5 and y < 50")
    table.ours("verify", "--deep")


def test_in_commit_timestamps_row_tracking_and_type_widening(table):
    features = ["enableInCommitTimestamps", "enableRowTracking", "enableTypeWidening"]
    enabled = ", ".join(f"delta.{name} = true" for name in features)
    table.theirs(f"create table $t using delta tblproperties ({enabled}) as select 0 id, 'a' v")
    table.load(numbered([1]))
    table.theirs("alter table $t alter column id type long")
    table.load(numbered([2**40]))
    table.theirs("insert into $t values (2, 'a')")
    assert table.agree() == [0, 1, 2, 2**40]
    assert table.theirs("select count(distinct _metadata.row_id) n from $t") == [{"n": 4}]


def test_variants(table):
    document = {"a": [1, None, "x"], "b": {"c": 1.5}}
    table.theirs(f"create table $t using delta as select id, parse_json('{json.dumps(document)}') v from range(1)")
    line = json.dumps({"id": 1, "v": document})
    table.ours("write", "-", "--input-format", "jsonl", stdin=line)
    assert [json.loads(row["v"]) for row in table.theirs("select to_json(v) v from $t")] == [document] * 2
    assert [row["v"] for row in table.lakekit.rows("scan", table.path)] == [document] * 2


def test_a_folder_that_spark_wrote_is_converted_and_listed_as_spark_would(table):
    table.theirs(
        f"create table plain using parquet partitioned by (p, day) location '{table.path}' as select id, "
        f"timestamp '{MOMENT}' at, if(id = 0, null, 'a/b: %') p, date '2024-01-31' day from range(3)"
    )
    table.ours("convert")
    table.agree(table.theirs("select * from plain"))

    def manifests():
        root = table.path / "_symlink_format_manifest"
        return {str(file.relative_to(root)): sorted(file.read_text().split("\n")) for file in root.rglob("manifest")}

    table.ours("manifest")
    ours = manifests()
    (table.path / "_symlink_format_manifest").rename(table.folder / "ours")
    table.theirs("generate symlink_format_manifest for table $t")
    assert ours == manifests() and len(ours) == 2


def test_spark_works_on_the_targets_of_sync(table, lakekit, tmp_path):
    lakekit.run("write", tmp_path / "device", "-", "--input-format", "csv", stdin="id,v\n0,a\n1,a\n")
    lakekit.run("sync", tmp_path / "device", table.path)
    table.theirs("alter table $t set tblproperties (delta.checkpointInterval = 1)")
    table.theirs("delete from $t where id = 0")
    table.keep_only_newest_checkpoint()
    table.path = table.path.rename(tmp_path / "t")
    lakekit.run("write", tmp_path / "device", "-", "--input-format", "csv", stdin="id,v\n2,a\n")
    lakekit.run("sync", tmp_path / "device", table.path)
    table.agree(numbered([1, 2]))

    features = "delta.enableDeletionVectors = true, delta.columnMapping.mode = 'name', delta.enableRowTracking = true"
    table.path = tmp_path / "source"
    table.theirs(f"create table $t using delta tblproperties ({features}) as select id, 'a' v from range(4)")
    lakekit.run("sync", tmp_path / "source", tmp_path / "mirror", "--mode", "mirror")
    table.theirs("update $t set v = 'b' where id = 3")
    lakekit.run("sync", tmp_path / "source", tmp_path / "mirror", "--mode", "mirror")
    table.path = tmp_path / "mirror"
    table.agree(numbered(range(3)) + numbered([3], "b"))


def checkpointed_by_spark(table, *settings):
    pairs = ", ".join(f"'{name}' = '{value}'" for name, value in [("delta.checkpointInterval", 1), *settings])
    table.theirs(f"alter table $t set tblproperties ({pairs})")


def test_short_anchors_outlive_spark_s_transaction_retention(table, lakekit, tmp_path):
    source = tmp_path / "source"
    lakekit.run("write", source, "-", "--input-format", "csv", stdin="id\n1\n")
    lakekit.run("sync", source, table.path, "--read-only-source")
    table.ours("savepoint", "keep")
    table.load([{"id": 2}], "--txn", "undated:1")
    logs.edit(table.path, "txn", lambda txn: {"appId": "undated", "version": 1} if txn["appId"] == "undated" else txn)
    checkpointed_by_spark(table, ("delta.setTransactionRetentionDuration", "interval 30 days"))
    (checkpoint,) = (table.path / "_delta_log").glob("*.checkpoint.parquet")
    kept = {txn["appId"] for txn in pq.read_table(checkpoint)["txn"].to_pylist() if txn}
    assert kept == {txn["appId"] for txn in logs.actions(table.path, "txn")} - {"undated"}
    table.keep_only_newest_checkpoint()
    assert "keep" in table.ours("savepoint").stdout
    assert lakekit.rows("sync", source, table.path, "--read-only-source")[0]["commits"] == 0


def test_spark_changes_rows_under_odd_partition_values(table):
    values = ["AT&T", "a+b c", "1,2;3@(4)!$", "é:'*%"]
    table.load([{"id": n, "v": v, "b": v.encode()} for n, v in enumerate(values * 2)], "--partition-by", "v,b")
    table.theirs("delete from $t where id < 4")
    table.theirs("insert into $t select id + 4, v, b from $t")
    table.ours("delete", "--where", "id < 8")
    table.agree([{"id": n + 8, "v": v, "b": v.encode()} for n, v in enumerate(values)])


def test_spark_parses_our_intervals(table):
    name = "delta.deletedFileRetentionDuration"
    table.load(numbered([1]), *properties(f"{name}=interval 30.5 days", "delta.logRetentionDuration=interval 45d"))
    table.theirs("vacuum $t dry run")
    with pytest.raises(SparkError, match="30d"):
        table.theirs(f"alter table $t set tblproperties ('{name}' = 'interval 30d')")


def test_spark_alters_a_table_with_a_space_in_a_name_only_under_column_mapping(table):
    assert "Spark" in table.load([{"id": 1, "first name": "Ada"}]).stderr
    table.theirs("insert into $t values (2, 'Bob')")
    with pytest.raises(SparkError, match="invalid character"):
        table.theirs("alter table $t add column z int")
    table.ours("alter", *properties("delta.columnMapping.mode=name"), "--add-constraint", "named=\"first name\" > ''")
    table.theirs("alter table $t add column z int")
    with pytest.raises(SparkError, match="CHECK constraint"):
        table.theirs("insert into $t values (3, '', 1)")
    assert table.agree() == [1, 2]


def test_spark_reads_a_checkpoint_that_replaced_its_own(table):
    table.load(numbered([1, 2]))
    checkpointed_by_spark(table)
    (side,) = (table.path / "_delta_log").glob(".*.checkpoint.parquet.crc")
    stale = side.read_bytes()
    table.ours("checkpoint")
    table.path = table.path.rename(f"{table.path}-ours")
    for file in (table.path / "_delta_log").glob("*00.*"):
        file.unlink()
    assert table.agree() == [1, 2]
    (table.path / "_delta_log" / side.name).write_bytes(stale)
    table.path = table.path.rename(f"{table.path}-stale")
    with pytest.raises(SparkError, match=r"(?i)checksum|FAILED_READ_FILE|footer"):
        table.theirs("select * from $t")


def test_spark_keeps_its_vector_type(table):
    def array(element):
        return {"type": "array", "elementType": element, "containsNull": False}

    parts = [("type", "byte"), ("size", "integer"), ("indices", array("integer")), ("values", array("double"))]
    stored = logs.struct(*(logs.field(name, kind, nullable=name != "type") for name, kind in parts))
    classes = {"class": "org.apache.spark.ml.linalg.VectorUDT", "pyClass": "pyspark.ml.linalg.VectorUDT"}
    kinds = {"id": "long", "v": {"type": "udt", **classes, "sqlType": stored}}
    logs.create(table.path, [logs.field(name, kind) for name, kind in kinds.items()])
    row = '{"id":1,"v":{"type":1,"values":[1.5,2]}}'
    table.ours("write", "-", "--input-format", "jsonl", stdin=row)
    table.ours("alter", "--add-column", "z int", "--rename-column", "v=w")
    assert table.theirs("select cast(w as string) w from $t") == [{"w": "[1.5,2.0]"}]


def test_spark_goes_on_clustering_and_we_use_its_defaults(table):
    table.theirs(
        "create table $t (id long, v string default 'none', s struct<c: long>) using delta cluster by (s.c) "
        "tblproperties ('delta.feature.allowColumnDefaults' = 'supported')"
    )
    rows = '{"id":1,"s":{"c":5}}\n{"id":2,"v":"b","s":{"c":6}}'
    table.ours("write", "-", "--input-format", "jsonl", *properties("delta.dataSkippingNumIndexedCols=1"), stdin=rows)
    assert json.loads(logs.actions(table.path, "add")[0]["stats"])["maxValues"] == {"id": 2, "s": {"c": 6}}
    assert "clustered by 's.c'" in table.ours("alter", "--drop-column", "s", code=1).stderr
    table.ours("alter", "--rename-column", "s=t", "--unset-property", "delta.dataSkippingNumIndexedCols")
    table.theirs("optimize $t")
    table.agree([{"id": 1, "v": "none", "t": {"c": 5}}, {"id": 2, "v": "b", "t": {"c": 6}}])


@pytest.mark.parametrize("stored_as", ["INT96", "TIMESTAMP_MICROS"])
def test_spark_s_legacy_calendar(table, stored_as):
    days = ["0001-01-01", "0700-03-01", "1500-02-28", "1582-10-04", "1582-10-15", "1899-12-31", "2024-02-29"]
    values = ", ".join(f"({n}, date'{day}', timestamp'{day} 01:02:03.000004')" for n, day in enumerate(days))
    settings = {"datetimeRebaseModeInWrite": "LEGACY", "int96RebaseModeInWrite": "LEGACY"}
    settings["outputTimestampType"] = stored_as
    for name, value in settings.items():
        table.theirs(f"set spark.sql.parquet.{name} = {value}")
    try:
        table.theirs(f"create table $t using delta as select * from values {values} as t(id, day, at)")
    finally:
        for name in settings:
            table.theirs(f"reset spark.sql.parquet.{name}")
    wanted = [{"id": n, "day": day, "at": f"{day}T01:02:03.000004Z"} for n, day in enumerate(days)]
    assert table.lakekit.rows("scan", table.path) == wanted
    table.ours("delete", "--where", "day = '2024-02-29'")
    seen = table.theirs("select cast(day as string) day, cast(at as string) at from $t order by id")
    assert seen == [{"day": day, "at": f"{day} 01:02:03.000004"} for day in days[:-1]]


def test_spark_finds_nan_in_a_converted_file(table):
    table.path.mkdir()
    pq.write_table(pa.table({"id": [1, 2], "x": [1.0, float("nan")]}), table.path / "a.parquet")
    table.ours("convert")
    table.theirs("set spark.sql.parquet.filterPushdown = false")  # which loses the row by the footer alone
    try:
        assert table.agree(where="x > 5") == [2]
    finally:
        table.theirs("reset spark.sql.parquet.filterPushdown")
