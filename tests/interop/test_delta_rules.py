"""Each of Delta's rules fires on a table that is spelled out action by action, and was changed to break it."""

import datetime as dt
import json
import struct
import time
import zlib
from operator import setitem

import pytest
from harness import peer
from referee import Referee

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

NOW = int(time.time() * 1000)
UUID = "80a083e8-7026-4e79-81be-64bd76c43a11"
Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
TEXTS = pa.map_(pa.string(), pa.string())
LONG, TEXT, FLAG = pa.int64(), pa.string(), pa.bool_()
ADD = {
    "path": TEXT,
    "partitionValues": TEXTS,
    "size": LONG,
    "modificationTime": LONG,
    "dataChange": FLAG,
    "stats": TEXT,
}
CHECKPOINT = {
    "add": ADD,
    "remove": {"path": TEXT, "deletionTimestamp": LONG, "dataChange": FLAG},
    "txn": {"appId": TEXT, "version": LONG},
    "protocol": {"minReaderVersion": pa.int32(), "minWriterVersion": pa.int32()},
    "metaData": {
        "id": TEXT,
        "format": pa.struct({"provider": TEXT}),
        "schemaString": TEXT,
        "partitionColumns": pa.list_(TEXT),
        "configuration": TEXTS,
    },
}


def column(name, kind, **metadata):
    return {"name": name, "type": kind, "nullable": True, "metadata": metadata}


def spelled(action):
    """The schema and the statistics are text in the log."""
    if isinstance(action, str):
        return action
    ((kind, body),) = action.items()
    nested = {key: json.dumps(body[key]) for key in ("schemaString", "stats") if isinstance(body.get(key), dict)}
    return {kind: body | nested}


class Table:
    """One commit with one file, to be changed before `save`."""

    def __init__(self, path):
        self.path, self.log = path, path / "_delta_log"
        self.log.mkdir(parents=True)
        self.protocol = {"minReaderVersion": 1, "minWriterVersion": 4}
        self.fields, self.properties = [column("id", "long"), column("s", "string")], {}
        self.metadata = {
            "id": UUID,
            "format": {"provider": "parquet"},
            "schemaString": {"type": "struct", "fields": self.fields},
            "partitionColumns": [],
            "configuration": self.properties,
        }
        self.stats = {"numRecords": 3, "minValues": {"id": 1}, "maxValues": {"id": 5, "s": "b"}, "nullCount": {"s": 1}}
        self.add = self.file("a.parquet", id=[1, 2, 5], s=["a", None, "b"]) | {"stats": self.stats}
        self.first = [{"protocol": self.protocol}, {"metaData": self.metadata}, {"add": self.add}]
        self.commits = {0: self.first}

    def file(self, name, schema=None, **columns):
        (self.path / name).parent.mkdir(exist_ok=True)
        pq.write_table(pa.table(columns, schema), self.path / name)
        size = (self.path / name).stat().st_size
        return {"path": name, "partitionValues": {}, "size": size, "modificationTime": NOW, "dataChange": True}

    def holds(self, schema=None, **columns):
        self.stats.clear()
        self.add["size"] = self.file("a.parquet", schema, **columns)["size"]
        return self

    def features(self, *both, writers=()):
        self.protocol.update(minWriterVersion=7, writerFeatures=[*both, *writers])
        self.protocol.update({"minReaderVersion": 3, "readerFeatures": list(both)} if both else {})
        return self

    def set(self, **properties):
        self.properties.update({f"delta.{key.replace('_', '.')}": value for key, value in properties.items()})
        return self

    def commit(self, *actions, **info):
        self.commits[max(self.commits) + 1] = [{"commitInfo": info}, *actions]
        return self

    def removal(self, **fields):
        return {"remove": {"path": "a.parquet", "deletionTimestamp": NOW, "dataChange": True} | fields}

    def partitioned(self, kind="integer", value="7"):
        self.fields.append(column("p", kind))
        self.metadata["partitionColumns"].append("p")
        self.add["partitionValues"]["p"] = value
        return self

    def mapped(self, mode="name", ids=True):
        self.protocol.update(minReaderVersion=2, minWriterVersion=5)
        for number, field in enumerate(self.fields, 1):
            field["metadata"] = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": f"c{number}"}
        schema = pa.schema([pa.field("c1", LONG, metadata={"PARQUET:field_id": "1"} if ids else None)])
        return self.set(columnMapping_mode=mode, columnMapping_maxColumnId="2").holds(schema, c1=[1])

    def vector(self, row=0, version=1, **fields):
        """An `add` of the first file, without one of its rows."""
        bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, row)
        framed = struct.pack(">BI", version, len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
        (self.path / "deletion_vector_00000000-0000-0000-0000-000000000000.bin").write_bytes(framed)
        place = {"storageType": "u", "pathOrInlineDv": Z85[0] * 20, "offset": 1, "sizeInBytes": len(bitmap)}
        self.features("deletionVectors").set(enableDeletionVectors="true")
        wide = self.stats | {"tightBounds": False}
        return self.add | {"deletionVector": place | {"cardinality": 1} | fields, "stats": wide}

    def deleted(self, add):
        return self.commit(self.removal(), {"add": add})

    def updated(self, before=2, after=3, kind="update_postimage", **fields):
        """Changes the id 2 to 3, and says in a change file that `before` became `after`."""
        changes = {"id": [before, after], "s": pa.nulls(2, TEXT), "_change_type": ["update_preimage", kind]}
        change = self.file("_change_data/c.parquet", **changes) | {"dataChange": False} | fields
        rewritten = self.file("b.parquet", id=[1, 3, 5], s=["a", None, "b"])
        self.set(enableChangeDataFeed="true")
        return self.commit(self.removal(), {"add": rewritten}, {"cdc": change}, operation="UPDATE")

    def stamped(self):
        self.first.insert(0, {"commitInfo": {"inCommitTimestamp": NOW}})
        return self.features(writers=["inCommitTimestamp"]).set(enableInCommitTimestamps="true")

    def tracked(self, mark=2):
        self.features(writers=["rowTracking", "domainMetadata"]).add.update(baseRowId=0, defaultRowCommitVersion=0)
        self.first.append(domain("delta.rowTracking", rowIdHighWaterMark=mark))
        return self

    def text(self, name, *actions):
        lines = [spelled(action) for action in actions]
        (self.log / name).write_text(
            "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
        )
        return self

    def checkpoint(self, actions=None, version=0, kinds=CHECKPOINT):
        schema = pa.schema({kind: pa.struct(fields) for kind, fields in kinds.items()})
        rows = pa.Table.from_pylist([spelled(action) for action in actions or self.first], schema)
        pq.write_table(rows, self.log / f"{version:020}.checkpoint.parquet")
        return self

    def v2_checkpoint(self, *actions, version=0):
        return self.text(f"{0:020}.checkpoint.{UUID}.json", {"checkpointMetadata": {"version": version}}, *actions)

    def checksum(self, **fields):
        totals = {"tableSizeBytes": self.add["size"], "numFiles": 1, "numMetadata": 1, "numProtocol": 1}
        whole = totals | {"protocol": self.protocol, "metadata": spelled({"metaData": self.metadata})["metaData"]}
        return self.text(f"{0:020}.crc", json.dumps(whole | fields))

    def save(self):
        for version, actions in self.commits.items():
            self.text(f"{version:020}.json", *actions)
        return self.path


def domain(name, **configuration):
    return {"domainMetadata": {"domain": name, "configuration": json.dumps(configuration), "removed": False}}


def changed_type(before, after):
    change = {"delta.typeChanges": [{"fromType": before, "toType": after}]}
    return lambda t: t.features("typeWidening").fields.append(column("w", after, **change))


def identity(mark):
    settings = {"start": 1, "step": 1, "highWaterMark": mark, "allowExplicitInsert": False}
    metadata = {f"delta.identity.{key}": value for key, value in settings.items()}
    return lambda t: t.features(writers=["identityColumns"]).fields[0].update(metadata=metadata)


def generated(expression, kind, **columns):
    def edit(table):
        table.fields += [column("at", "timestamp"), column("g", kind, **{"delta.generationExpression": expression})]
        table.holds(**columns)

    return edit


def bounded(kind, values, **bounds):
    def edit(table):
        table.fields.append(column("x", kind))
        table.holds(x=values).stats.update({f"{side}Values": {"x": bound} for side, bound in bounds.items()})

    return edit


def with_parsed_maximum(maximum):
    parsed = pa.struct({"maxValues": pa.struct({"id": LONG})})
    kinds = CHECKPOINT | {"add": ADD | {"stats_parsed": parsed}}
    return lambda t: t.checkpoint(
        [*t.first[:2], {"add": t.add | {"stats_parsed": {"maxValues": {"id": maximum}}}}], 0, kinds
    )


def enabled_later(**properties):
    def edit(table):
        protocol = {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["inCommitTimestamp"]}
        settings = {f"delta.inCommitTimestampEnablement{key}": str(value) for key, value in properties.items()}
        metadata = table.metadata | {"configuration": settings | {"delta.enableInCommitTimestamps": "true"}}
        table.commit({"protocol": protocol}, {"metaData": metadata}, inCommitTimestamp=NOW)

    return edit


def moved(table, name):
    table.add["path"] = table.file(name, id=[1, 2, 5], s=["a", None, "b"])["path"]


def compacted(table, *ids):
    rewritten = table.file("b.parquet", id=list(ids), s=["b", None, "a"]) | {"dataChange": False}
    return table.commit(table.removal(dataChange=False), {"add": rewritten})


COMPACTION = f"{0:020}.{1:020}.compacted.json"
LATE = pa.array([dt.datetime(2024, 1, 31, 23, 0, 0, 1999)], pa.timestamp("us", "UTC"))
INVARIANT = {"delta.invariants": json.dumps({"expression": {"expression": "id < 5"}})}
STRICT_LIST = {"type": "array", "elementType": "long", "containsNull": False}
TXN = {"txn": {"appId": "app", "version": 1}}

BROKEN = [
    ("log.gap", lambda t: t.commit().commit().commits.pop(1)),
    ("log.json", lambda t: t.first.append(json.dumps(TXN, indent=1))),
    ("log.json", lambda t: t.first.append(json.dumps(TXN | {"commitInfo": {}}))),
    ("log.json", lambda t: t.commit(x=float("nan"))),
    ("log.commit-first", lambda t: t.checkpoint().commits.clear()),
    ("log.commit-first", lambda t: t.text(f"{1:020}.crc", "{}")),
    ("log.duplicate-key", lambda t: t.first.append('{"txn": {"appId": "a", "version": 1, "version": 2}}')),
    ("log.definition", lambda t: t.first.pop(0)),
    ("action.required", lambda t: t.add.pop("modificationTime")),
    ("action.required", lambda t: t.commit({"remove": {"path": "a.parquet"}})),
    ("action.type", lambda t: t.add.update(modificationTime="1")),
    ("action.type", lambda t: t.properties.update(x=1)),
    ("action.duplicate", lambda t: t.first.append({"add": t.add})),
    ("action.duplicate", lambda t: t.commit(t.removal(), {"add": t.add})),
    ("action.duplicate", lambda t: t.commit(TXN, TXN)),
    ("action.misplaced", lambda t: t.commit({"checkpointMetadata": {"version": 1}})),
    ("protocol.version", lambda t: t.protocol.update(minWriterVersion=0)),
    ("protocol.features", lambda t: t.protocol.update(minWriterVersion=7)),
    ("protocol.features", lambda t: t.features("timestampNtz").protocol["writerFeatures"].clear()),
    ("protocol.feature-lists", lambda t: t.features(writers=["rowTracking"]).first.pop()),
    ("protocol.downgrade", lambda t: t.commit({"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}})),
    ("feature.undeclared", lambda t: t.fields.append(column("t", "timestamp_ntz"))),
    ("feature.undeclared", lambda t: t.commit(domain("mine"))),
    ("feature.undeclared", lambda t: t.deleted(t.vector()).features("timestampNtz").properties.clear()),
    ("feature.undeclared", lambda t: t.v2_checkpoint(*t.first)),
    ("feature.disabled", lambda t: t.deleted(t.vector()).properties.clear()),
    ("metadata.format", lambda t: t.metadata["format"].update(provider="Parquet")),
    ("metadata.partition-columns", lambda t: t.metadata["partitionColumns"].append("nothing")),
    ("metadata.property", lambda t: t.set(appendOnly="yes")),
    ("schema.form", lambda t: t.fields[0].pop("nullable")),
    ("schema.form", lambda t: t.fields.append(column("x", "int"))),
    ("schema.names", lambda t: t.fields.append(column("ID", "long"))),
    ("schema.type-change", changed_type("long", "integer")),
    ("schema.widening", changed_type("byte", "decimal(4,1)")),
    (
        "schema.default",
        lambda t: t.features("variantType", writers=["allowColumnDefaults"]).fields.append(
            column("v", "variant", CURRENT_DEFAULT="1")
        ),
    ),
    ("column-mapping.names", lambda t: t.mapped().fields[1]["metadata"].update({"delta.columnMapping.id": 1})),
    ("column-mapping.names", lambda t: t.mapped().holds(id=[1])),
    ("column-mapping.names", lambda t: t.mapped("id", ids=False)),
    ("column-mapping.max-id", lambda t: t.mapped().set(columnMapping_maxColumnId="1")),
    ("column-mapping.field-id", lambda t: t.mapped(ids=False)),
    ("path.uri", lambda t: moved(t, "a b.parquet")),
    ("path.folder", lambda t: moved(t, "_hidden/a.parquet")),
    ("add.live-twice", lambda t: t.commit({"add": t.vector()})),
    ("add.data-change", lambda t: compacted(t, 5, 2, 0)),
    ("add.data-change", lambda t: t.commit(t.removal(dataChange=False))),
    ("remove.fields", lambda t: t.commit(t.removal(extendedFileMetadata=True))),
    ("remove.unknown", lambda t: t.commit(t.removal(path="other.parquet"))),
    ("append-only", lambda t: t.set(appendOnly="true").commit(t.removal())),
    ("partition.values", lambda t: t.partitioned().add["partitionValues"].clear()),
    ("partition.values", lambda t: t.partitioned(value="7.0")),
    ("partition.extra", lambda t: t.add["partitionValues"].update(q="1")),
    ("partition.stored", lambda t: t.partitioned("long").holds(p=[8])),
    ("file.present", lambda t: t.add.update(size=1)),
    ("file.present", lambda t: t.add.update(path="other.parquet")),
    ("file.readable", lambda t: t.holds(id=pa.array([300], pa.int32())).fields[0].update(type="byte")),
    ("file.type", lambda t: t.fields[1].update(type="long")),
    ("file.type-mapping", lambda t: t.holds(id=pa.array([1], pa.int32()))),
    ("file.extra-column", lambda t: t.holds(id=[1], more=[2])),
    ("rows.not-null", lambda t: t.fields[1].update(nullable=False)),
    ("rows.not-null", lambda t: t.holds(x=[[1, None]]).fields.append(column("x", STRICT_LIST))),
    ("rows.constraint", lambda t: t.set(constraints_c="s < 'c'")),
    ("rows.constraint", lambda t: t.set(constraints_c="nothing > 1")),
    ("rows.constraint", lambda t: t.fields[0].update(metadata=INVARIANT)),
    ("rows.generated", generated("id * 2", "long", id=[1, 2], g=[2, 5])),
    ("rows.generated", generated("CAST(at AS DATE)", "date", at=LATE, g=[dt.date(2024, 1, 30)])),
    ("rows.identity", identity(4)),
    ("stats.json", lambda t: t.add.update(stats="{")),
    ("stats.form", lambda t: t.stats["minValues"].update(id="1")),
    ("stats.records", lambda t: t.stats.update(numRecords=2)),
    ("stats.records", lambda t: t.deleted(t.vector() | {"stats": None})),
    ("stats.bounds", lambda t: t.stats["minValues"].update(id=2)),
    ("stats.bounds", lambda t: t.commit(t.removal()).stats["maxValues"].update(s="a")),
    ("stats.bounds", bounded("timestamp", LATE, max="2024-01-31T23:00:00.000Z")),
    ("stats.bounds", bounded("string", ["abc"], max="ab")),
    ("stats.bounds", with_parsed_maximum(4)),
    ("stats.null-count", lambda t: t.stats["nullCount"].update(s=2)),
    ("stats.tight", lambda t: t.deleted(t.vector() | {"stats": t.stats})),
    ("stats.nan", bounded("double", [1.0, float("nan")], max=1.0)),
    ("deletion-vector.descriptor", lambda t: t.deleted(t.vector(offset=None))),
    ("deletion-vector.content", lambda t: t.deleted(t.vector(row=3))),
    ("deletion-vector.content", lambda t: t.deleted(t.vector(version=2))),
    ("deletion-vector.content", lambda t: t.deleted(t.vector(cardinality=2))),
    ("cdc.file", lambda t: t.updated(kind="update")),
    ("cdc.file", lambda t: t.updated(path="_change_data/other.parquet")),
    ("cdc.data-change", lambda t: t.updated(dataChange=True)),
    ("cdc.rows", lambda t: t.updated(after=4)),
    ("cdc.rows", lambda t: t.updated(kind="insert")),
    ("cdc.missing", lambda t: t.updated().commits[1].pop()),
    ("commit-timestamp.present", lambda t: t.stamped().first.reverse()),
    ("commit-timestamp.order", lambda t: t.stamped().commit(inCommitTimestamp=NOW)),
    ("commit-timestamp.enablement", enabled_later(Version=0, Timestamp=NOW)),
    ("row-tracking.ids", lambda t: t.tracked(mark=1)),
    ("row-tracking.ids", lambda t: t.tracked().add.pop("baseRowId")),
    ("row-tracking.ids", lambda t: t.tracked().commit({"add": t.add | t.file("b.parquet", id=[1]) | {"stats": None}})),
    ("row-tracking.columns", lambda t: t.tracked().set(enableRowTracking="true")),
    ("clustering", lambda t: t.features(writers=["clustering", "domainMetadata"])),
    ("iceberg", lambda t: t.features(writers=["icebergCompatV2"]).set(enableIcebergCompatV2="true")),
    ("catalog-managed", lambda t: t.features("catalogManaged")),
    ("checkpoint.state", lambda t: t.checkpoint(t.first[:2])),
    ("checkpoint.state", lambda t: t.checkpoint().first.append(TXN)),
    ("checkpoint.state", lambda t: t.checkpoint().set(appendOnly="true")),
    ("checkpoint.state", lambda t: t.commit(t.removal()).checkpoint(version=1)),
    ("checkpoint.tombstones", lambda t: t.commit(t.removal()).checkpoint(t.first[:2], 1)),
    ("checkpoint.form", lambda t: t.features("v2Checkpoint").v2_checkpoint(*t.first, version=1)),
    ("checkpoint.stats", lambda t: t.set(checkpoint_writeStatsAsStruct="true").checkpoint()),
    ("compaction.state", lambda t: t.commit(t.removal()).text(COMPACTION, *t.first)),
    ("last-checkpoint.target", lambda t: t.text("_last_checkpoint", '{"version": 0, "size": 3}')),
    ("last-checkpoint.fields", lambda t: t.checkpoint().text("_last_checkpoint", '{"version": 0, "size": 4}')),
    ("checksum.state", lambda t: t.commit().checksum(tableSizeBytes=1)),
    ("checksum.state", lambda t: t.checksum(allFiles=[])),
    ("checksum.state", lambda t: t.checksum().set(appendOnly="true")),
    ("checksum.fields", lambda t: t.checksum(protocol=None)),
]

SOUND = [
    lambda t: None,
    lambda t: t.partitioned("long").holds(p=[7]),
    lambda t: t.partitioned(value=None),
    lambda t: t.mapped(),
    lambda t: t.mapped("id"),
    lambda t: t.deleted(t.vector()),
    lambda t: t.updated(),
    lambda t: t.stamped().commit(inCommitTimestamp=NOW + 1),
    lambda t: t.tracked(),
    lambda t: t.set(constraints_c="id > 0"),
    lambda t: compacted(t.set(appendOnly="true"), 5, 2, 1),
    lambda t: t.commit({"add": t.add | {"dataChange": False}}, {"future": {}}),
    lambda t: (t.commit(t.removal()), (t.path / "a.parquet").unlink()),
    lambda t: t.checkpoint().text("_last_checkpoint", '{"version": 0, "size": 3}').checksum(),
    lambda t: t.commit(t.removal()).checkpoint([*t.first[:2], t.removal()], 1).commits.pop(0),
    lambda t: t.features("v2Checkpoint").v2_checkpoint(*t.first),
    lambda t: t.commit(t.removal()).text(COMPACTION, *t.first[:2], t.removal()),
    lambda t: setitem(t.stats, "tightBounds", False) or t.stats["maxValues"].update(id=9),
    lambda t: (
        t.mapped()
        .fields[1]
        .update(type={"type": "udt", "sqlType": {"type": "struct", "fields": [column("x", "long")]}})
    ),
    identity(5),
    changed_type("integer", "long"),
    enabled_later(Version=1, Timestamp=NOW),
    with_parsed_maximum(5),
    generated("id * 2", "long", id=[1, None], g=[2, None]),
    generated("CAST(at AS DATE)", "date", at=LATE, g=[dt.date(2024, 2, 1)]),
    bounded("timestamp", LATE, min="2024-01-31T23:00:00.001Z", max="2024-01-31T23:00:00.001Z"),
    bounded("string", ["x" * 40], min="x" * 32, max="x" * 32),
    bounded("double", [1.0, float("nan")], min=1.0, max="NaN"),
]


def made(path, edit):
    table = Table(path)
    edit(table)
    return table.save()


@pytest.mark.parametrize(("rule", "edit"), BROKEN, ids=[rule for rule, _ in BROKEN])
def test_the_rule_fires(lakekit, tmp_path, rule, edit):
    lakekit.expect_broken(made(tmp_path, edit), f"delta.{rule}")


@pytest.mark.parametrize("edit", SOUND, ids=range(len(SOUND)))
def test_what_the_protocol_allows_passes(lakekit, tmp_path, edit):
    lakekit.run("verify", made(tmp_path, edit), "--strict")


def test_every_rule_has_a_case(lakekit):
    rules = {row["rule"] for row in lakekit.rows("verify", "--rules") if row["rule"].startswith("delta.")}
    assert rules == {f"delta.{rule}" for rule, _ in BROKEN}


def test_the_harness_lays_only_new_faults_at_a_commands_door(lakekit, tmp_path):
    table = Table(tmp_path)
    table.add["partitionValues"]["q"] = "1"
    referee = Referee(["write", table.save()])
    assert referee.faults(lakekit.findings) == []
    table.text(f"{1:020}.json", {"txn": {"appId": "no version"}})
    assert [fault.partition(":")[0] for fault in referee.faults(lakekit.findings)] == ["delta.action.required"]
