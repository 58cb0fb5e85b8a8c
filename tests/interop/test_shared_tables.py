"""What the Delta protocol, Spark and deltalake demand of a writer that shares a table with them."""

import datetime as dt
import json
import time
import urllib.parse

import logs
import pytest
from harness import peer
from logs import field, struct

deltalake = peer("deltalake")
pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

ODD = [f"a{letter}b" for letter in "!$&'()*+,;=@:[] ~é\"^|`{}<>#?%\\"]


def load(lakekit, table, text, *flags, command="write", **options):
    kind = "jsonl" if text.startswith("{") else "csv"
    return lakekit.run(command, table, "-", "--input-format", kind, *flags, stdin=text, **options)


def column(lakekit, table, name):
    return sorted(row[name] for row in lakekit.rows("scan", table))


def oddly_partitioned(lakekit, folder):
    pq.write_table(pa.table({"i": range(len(ODD)), "p": ODD}), folder / "in.parquet")
    lakekit.run("write", folder / "t", folder / "in.parquet", "--partition-by", "p")
    return folder / "t"


def escape_as_before(table):
    """An earlier lakekit left only `/=-_.~` bare."""
    logs.edit(table, "add", lambda add: add | {"path": urllib.parse.quote(urllib.parse.unquote(add["path"]), "/=")})


def test_deltalake_removes_files_by_the_paths_that_we_added(lakekit, tmp_path):
    table = oddly_partitioned(lakekit, tmp_path)
    lakekit.run("sync", table, tmp_path / "shipped")
    (tmp_path / "converted" / "folder").mkdir(parents=True)
    for name in ODD:
        pq.write_table(pa.table({"i": [1]}), tmp_path / "converted" / "folder" / f"{name}.parquet")
    lakekit.run("convert", tmp_path / "converted")
    for path in (table, tmp_path / "shipped", tmp_path / "converted"):
        deltalake.DeltaTable(path).delete()
        added, removed = ({action["path"] for action in logs.actions(path, kind)} for kind in ("add", "remove"))
        assert added == removed


def test_a_path_that_deltalake_spelt_anew_is_the_same_file(lakekit, tmp_path):
    table = oddly_partitioned(lakekit, tmp_path)
    escape_as_before(table)
    deltalake.DeltaTable(table).update({"i": "i + 100"})
    assert column(lakekit, table, "i") == list(range(100, 100 + len(ODD)))
    lakekit.run("checkpoint", table)
    assert len(deltalake.DeltaTable(table).file_uris()) == len(lakekit.rows("files", table))


def test_a_mirror_removes_files_as_it_once_spelt_them(lakekit, tmp_path):
    table, mirror = oddly_partitioned(lakekit, tmp_path), tmp_path / "mirror"
    lakekit.run("sync", table, mirror, "--mode", "mirror")
    escape_as_before(mirror)
    lakekit.run("delete", table, "--all")
    lakekit.run("sync", table, mirror, "--mode", "mirror")
    assert {add["path"] for add in logs.actions(mirror, "add")} == {
        gone["path"] for gone in logs.actions(mirror, "remove")
    }


def expire_as_spark_does(table):
    in_a_century = (time.time() + 100 * 365 * 86400) * 1000
    logs.edit(table, "txn", lambda txn: txn if txn.get("lastUpdated", 0) > in_a_century else None)


@pytest.mark.parametrize("undated", [False, True])
def test_anchors_outlive_a_transaction_retention(lakekit, tmp_path, undated):
    source, lake = tmp_path / "source", tmp_path / "lake"
    for number in (1, 2):
        load(lakekit, source, f"i\n{number}\n")
    lakekit.run("sync", source, lake, "--read-only-source")
    lakekit.run("savepoint", lake, "keep")
    lakekit.run("optimize", lake)
    if undated:
        logs.edit(lake, "txn", lambda txn: {"appId": txn["appId"], "version": txn["version"]})
    lakekit.run("alter", lake, "--property", "delta.setTransactionRetentionDuration=30d")
    expire_as_spark_does(lake)
    assert "keep" in lakekit.run("savepoint", lake).stdout
    lakekit.run("sync", source, lake, "--read-only-source")
    assert column(lakekit, lake, "i") == [1, 2]


def test_dating_a_mirror_s_anchors_does_not_hide_a_stray_write(lakekit, tmp_path):
    load(lakekit, tmp_path / "t", "i\n1\n")
    lakekit.run("sync", tmp_path / "t", tmp_path / "mirror", "--mode", "mirror")
    logs.edit(tmp_path / "mirror", "txn", lambda txn: {"appId": txn["appId"], "version": txn["version"]})
    load(lakekit, tmp_path / "mirror", "i\n2\n")
    assert "diverged" in lakekit.refusal("sync", tmp_path / "t", tmp_path / "mirror", "--mode", "mirror")


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("interval 30d", "interval 30 days"),
        ("interval 30.5 days", "interval 732 hours"),
        ("interval 9 days 12 hours", "interval 228 hours"),
        ("interval 2 weeks", "interval 2 weeks"),
    ],
)
def test_intervals_are_spelt_so_that_every_engine_reads_them(lakekit, tmp_path, given, stored):
    name = "delta.deletedFileRetentionDuration"
    load(lakekit, tmp_path, "i\n1\n", "--property", f"{name}={given}")
    assert logs.actions(tmp_path, "metaData")[-1]["configuration"][name] == stored
    with pytest.raises(deltalake.exceptions.DeltaError, match="retention"):
        deltalake.DeltaTable(tmp_path).vacuum(retention_hours=200)
    logs.edit(tmp_path, "metaData", lambda metadata: metadata | {"configuration": {name: given}})
    lakekit.run("alter", tmp_path, "--add-column", "j int")
    assert logs.actions(tmp_path, "metaData")[-1]["configuration"][name] == stored


def test_a_name_that_spark_refuses_is_remarked_on_once(lakekit, tmp_path):
    assert "Spark" in load(lakekit, tmp_path / "t", "first name\nAda\n").stderr
    assert "Spark" not in load(lakekit, tmp_path / "t", "first name\nBob\n").stderr
    assert "Spark" in lakekit.run("alter", tmp_path / "t", "--add-column", "`a=b` int").stderr
    assert "Spark" in load(lakekit, tmp_path / "u", '{"id":1,"s":{"x;y":1}}', "--key", "id", command="upsert").stderr
    mapped = load(lakekit, tmp_path / "v", "first name\nAda\n", "--property", "delta.columnMapping.mode=name")
    assert "Spark" not in mapped.stderr


def test_column_mapping_is_listed_for_readers_and_writers(lakekit, tmp_path):
    logs.create(tmp_path, [field("i", "long"), field("p", "string")], (2, 7), ["appendOnly"])
    lakekit.run("alter", tmp_path, "--rename-column", "p=q")
    assert "columnMapping" in logs.actions(tmp_path, "protocol")[-1]["writerFeatures"]
    lakekit.run("alter", tmp_path, "--property", "delta.enableDeletionVectors=true")
    protocol = deltalake.DeltaTable(tmp_path).protocol()
    assert sorted(protocol.reader_features) == ["columnMapping", "deletionVectors"]


def test_a_file_that_is_replaced_loses_hadoop_s_checksum(lakekit, tmp_path):
    deltalake.write_deltalake(tmp_path, pa.table({"i": [1]}))
    deltalake.DeltaTable(tmp_path).create_checkpoint()
    log = tmp_path / "_delta_log"
    before = {file: file.read_bytes() for file in log.iterdir()}
    for file in before:
        (log / f".{file.name}.crc").write_bytes(b"crc")
    lakekit.run("checkpoint", tmp_path)
    assert {file for file in before if (log / f".{file.name}.crc").exists()} == {
        file for file, content in before.items() if file.read_bytes() == content
    }


def clustered(table, columns):
    keys = ("delta.columnMapping.id", "delta.columnMapping.physicalName")
    fields = [field(name, "long", dict(zip(keys, (i + 1, f"col-{name}"), strict=True))) for i, name in enumerate("abc")]
    mapping = {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "3"}
    domain = {
        "domain": "delta.clustering",
        "configuration": json.dumps({"clusteringColumns": columns}),
        "removed": False,
    }
    features = ["clustering", "domainMetadata", "columnMapping"]
    return logs.create(table, fields, (2, 7), features, mapping, more=[{"domainMetadata": domain}])


@pytest.mark.parametrize("columns", [[["col-c"]], ["col-c"]])
def test_a_clustered_table_keeps_its_rules(lakekit, tmp_path, columns):
    table, rows = clustered(tmp_path, columns), "a,b,c\n1,2,3\n"
    assert "clustered by 'c'" in lakekit.refusal("alter", table, "--drop-column", "c")
    overwrite = ["--mode", "overwrite", "--overwrite-schema"]
    assert "clustered by 'c'" in load(lakekit, table, "a\n1\n", *overwrite, code=1).stderr
    assert "partitioned" in load(lakekit, table, rows, *overwrite, "--partition-by", "a", code=1).stderr
    for _ in range(2):
        load(lakekit, table, rows, "--property", "delta.dataSkippingNumIndexedCols=1")
    assert json.loads(logs.actions(table, "add")[-1]["stats"])["minValues"] == {"col-a": 1, "col-c": 3}
    lakekit.run("alter", table, "--rename-column", "c=d", "--drop-column", "b")
    logs.edit(table, "add", lambda add: add | {"clusteringProvider": "liquid"})
    lakekit.run("optimize", table)
    assert logs.actions(table, "remove") == []


VECTOR = {"type": "udt", "class": "x.VectorUDT", "pyClass": "x.Vector", "sqlType": struct(field("size", "integer"))}


def test_user_defined_types_outlive_a_change_of_schema(lakekit, tmp_path):
    kinds = [VECTOR, {"type": "array", "elementType": VECTOR, "containsNull": True}]
    logs.create(tmp_path, [field("v", kinds[0]), field("all", kinds[1])])
    load(lakekit, tmp_path, '{"v":{"size":2},"more":1}', "--merge-schema")
    lakekit.run("alter", tmp_path, "--rename-column", "v=w")
    assert [column["type"] for column in logs.columns(tmp_path)[:2]] == kinds
    assert lakekit.rows("scan", tmp_path) == [{"w": {"size": 2}, "all": None, "more": 1}]
    assert "user-defined" in lakekit.refusal("alter", tmp_path, "--add-column", "w.extra int")


def test_void_is_left_out_of_files_or_refused(lakekit, tmp_path):
    partly = struct(field("v", "void"), field("a", "long"))
    listed = {"type": "array", "elementType": partly, "containsNull": True}
    table = logs.create(tmp_path / "t", [field("s", partly), field("l", listed)])
    load(lakekit, table, '{"s":{"a":1},"l":[{"a":2}]}')
    assert pq.ParquetFile(table / logs.actions(table, "add")[0]["path"]).schema.names == ["a", "a"]
    assert lakekit.rows("scan", table) == [{"s": {"v": None, "a": 1}, "l": [{"v": None, "a": 2}]}]
    mapped = {"type": "map", "keyType": "string", "valueType": "void", "valueContainsNull": True}
    for number, kind in enumerate([listed | {"elementType": "void"}, mapped, struct(field("v", "void"))]):
        table = logs.create(tmp_path / str(number), [field("i", "long"), field("x", kind)])
        assert "void" in load(lakekit, table, "i\n1\n", code=1).stderr


def test_narrow_files_are_shipped_only_to_a_table_with_type_widening(lakekit, tmp_path):
    for name, value in (("narrow", dt.date(2024, 1, 1)), ("wide", dt.datetime(2024, 1, 2))):
        pq.write_table(pa.table({"x": [value]}), tmp_path / f"{name}.parquet")
    source, target = tmp_path / "source", tmp_path / "target"
    lakekit.run("write", source, tmp_path / "narrow.parquet", "--property", "delta.enableTypeWidening=true")
    lakekit.run("write", source, tmp_path / "wide.parquet", "--merge-schema")
    lakekit.run("alter", source, "--unset-property", "delta.enableTypeWidening")
    lakekit.run("write", target, tmp_path / "wide.parquet")
    assert "delta.enableTypeWidening" in lakekit.refusal("sync", source, target)
    lakekit.run("alter", target, "--property", "delta.enableTypeWidening=true")
    for path in (target, tmp_path / "new"):
        lakekit.run("sync", source, path)
        assert "typeWidening" in logs.actions(path, "protocol")[-1]["readerFeatures"]
        assert "delta.typeChanges" in logs.columns(path)[0]["metadata"]


INPUTS = {
    "csv": {"a.csv": "id\n1\n"},
    "jsonl": {"a.jsonl": '{"id":1}\n'},
    "some lines": {"a.jsonl": '{"id":2,"d":7}\n{"id":1}\n{"id":3,"d":null}\n'},
    "some files": {"a.csv": "id\n1\n", "b.csv": "id,d\n2,7\n3,\n"},
}


@pytest.mark.parametrize("command", [["write"], ["upsert"], ["upsert", "--partial"]], ids=" ".join)
@pytest.mark.parametrize("files", INPUTS.values(), ids=INPUTS)
def test_a_row_that_leaves_a_column_out_gets_its_default(lakekit, tmp_path, command, files):
    fields = [field("id", "long"), field("d", "long", {"CURRENT_DEFAULT": "40 + 2"})]
    fields.append(field("g", "long", {"delta.generationExpression": "d * 2"}))
    key = {"lakekit.key": "id"} if command[0] == "upsert" else {}
    table = logs.create(tmp_path / "t", fields, (1, 7), ["allowColumnDefaults", "generatedColumns"], key)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    lakekit.run(command[0], table, *(tmp_path / name for name in files), *command[1:])
    rows = sorted(tuple(row.values()) for row in lakekit.rows("scan", table))
    assert rows == [(1, 42, 84), (2, 7, 14), (3, None, None)][: 3 if "2" in "".join(files.values()) else 1]


def test_each_keeps_the_other_s_constraints_on_quoted_names(lakekit, tmp_path):
    load(lakekit, tmp_path, "Order ID,Status\n1,ok\n")
    deltalake.DeltaTable(tmp_path).alter.add_constraint({"sane": '"Order ID" > 0 and "Status" != \'bad\''})
    lakekit.run("alter", tmp_path, "--add-constraint", 'small="Order ID" < 10')
    assert logs.actions(tmp_path, "metaData")[-1]["configuration"]["delta.constraints.small"] == "`Order ID` < 10"
    load(lakekit, tmp_path, "Order ID,Status\n2,ok\n")
    for row in ("0,ok", "3,bad", "10,ok"):
        assert "constraint" in load(lakekit, tmp_path, f"Order ID,Status\n{row}\n", code=1).stderr
    with pytest.raises(deltalake.exceptions.DeltaError, match="valid"):
        deltalake.write_deltalake(tmp_path, pa.table({"Order ID": [10], "Status": ["ok"]}), mode="append")
    assert "sane" in lakekit.refusal("alter", tmp_path, "--drop-column", "Status")
