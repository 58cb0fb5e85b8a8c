"""Writes Hudi tables file by file, as the format's specification lays them out, for the benchmark and the tests."""

import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from workloads import avro

Rows = Sequence[Mapping[str, Any]]
META = [f"_hoodie_{name}" for name in ("commit_time", "commit_seqno", "record_key", "partition_path", "file_name")]
COMMAND, DELETE, AVRO, HFILE, PARQUET = 0, 1, 3, 4, 5
INSTANT, TARGET, SCHEMA, COMMAND_TYPE, IS_PARTIAL = 0, 1, 2, 3, 7

TEXTS = {"type": "array", "items": "string"}
WRITE_STAT = avro.record(
    "HoodieWriteStat",
    dict.fromkeys(["fileId", "path", "prevCommit", "partitionPath", "baseFile"], "string")
    | dict.fromkeys(["numWrites", "numDeletes", "fileSizeInBytes"], "long")
    | {"logFiles": TEXTS},
)
COMMIT = avro.record(
    "HoodieCommitMetadata",
    {
        "partitionToWriteStats": {"type": "map", "values": {"type": "array", "items": WRITE_STAT}},
        "partitionToReplaceFileIds": {"type": "map", "values": TEXTS},
        "extraMetadata": {"type": "map", "values": "string"},
        "operationType": "string",
    },
)


def avro_type(name: str, kind: Any) -> Any:
    if pa.types.is_struct(kind):
        return avro.record(name, {field.name: avro_type(f"{name}_{field.name}", field.type) for field in kind})
    if pa.types.is_map(kind):
        return {"type": "map", "values": ["null", avro_type(name, kind.item_type)]}
    if pa.types.is_list(kind):
        return {"type": "array", "items": ["null", avro_type(name, kind.value_type)]}
    if pa.types.is_decimal(kind):
        digits = {"precision": kind.precision, "scale": kind.scale}
        return {"type": "fixed", "name": name, "size": kind.precision // 2 + 1, "logicalType": "decimal", **digits}
    if pa.types.is_timestamp(kind):
        return {"type": "long", "logicalType": "timestamp-micros"}
    if pa.types.is_date(kind):
        return {"type": "int", "logicalType": "date"}
    return {"bool": "boolean", "int32": "int", "int64": "long", "binary": "bytes"}.get(str(kind), str(kind))


def log_block(kind: int, header: Mapping[int, str], content: bytes) -> bytes:
    entries = b"".join(struct.pack(">ii", key, len(text.encode())) + text.encode() for key, text in header.items())
    body = struct.pack(">iii", 1, kind, len(header)) + entries + struct.pack(">q", len(content)) + content + bytes(4)
    return b"#HUDI#" + struct.pack(">q", len(body) + 8) + body + struct.pack(">q", len(body) + 14)


def parquet_bytes(table: Any) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="gzip", compression_level=6)
    return bytes(sink.getvalue())


class Table:
    """Keyed by `id` and ordered by `ts`. A file group is named as `partition/id`, or as `id` without partitions."""

    def __init__(self, root: Path, schema: Any, version: int, properties: Mapping[str, str]) -> None:
        self.root, self.schema, self.version = root, schema, version
        self.timeline = root / (".hoodie" if version < 8 else ".hoodie/timeline")
        self.timeline.mkdir(parents=True)
        self.clock = datetime(2024, 1, 31, 8)
        self.slices: dict[str, tuple[str, str]] = {}  # each group's latest instant for log names, and its base file
        partitioned = "hoodie.table.partition.fields" in properties
        generator = "SimpleKeyGenerator" if partitioned else "NonpartitionedKeyGenerator"
        self.properties = {
            "hoodie.table.name": "sample",
            "hoodie.table.type": "MERGE_ON_READ",
            "hoodie.table.version": str(version),
            "hoodie.timeline.layout.version": "1" if version < 8 else "2",
            "hoodie.table.recordkey.fields": "id",
            "hoodie.table.precombine.field" if version < 9 else "hoodie.table.ordering.fields": "ts",
            "hoodie.table.keygenerator.class": f"org.apache.hudi.keygen.{generator}",
            "hoodie.table.timeline.timezone": "UTC",
            "hoodie.compaction.payload.class": "org.apache.hudi.common.model.DefaultHoodieRecordPayload",
            "hoodie.datasource.write.hive_style_partitioning": "true",
            **properties,
        }
        (root / ".hoodie/hoodie.properties").write_text("".join(f"{k}={v}\n" for k, v in self.properties.items()))

    def tick(self) -> str:
        self.clock += timedelta(seconds=1)
        return f"{self.clock:%Y%m%d%H%M%S}000"

    @contextmanager
    def write(self, operation: str = "UPSERT", action: str = "") -> Iterator["Write"]:
        write = self.begin(operation, action)
        yield write
        write.complete()

    def begin(self, operation: str = "UPSERT", action: str = "") -> "Write":
        usual = "deltacommit" if self.properties["hoodie.table.type"] == "MERGE_ON_READ" else "commit"
        return Write(self, operation, action or usual)


class Write:
    """One instant, which is inflight until it is completed."""

    def __init__(self, table: Table, operation: str, action: str) -> None:
        self.table, self.operation, self.action = table, operation, action
        self.time = self.completion = table.tick()
        self.stats: dict[str, list[dict[str, Any]]] = {}
        self.replaced: dict[str, list[str]] = {}
        for state in ("requested", "inflight"):
            (table.timeline / f"{self.time}.{action}.{state}").touch()

    def stamped(self, group: str, rows: Rows, columns: Sequence[str] = ()) -> Any:
        """With the meta columns, unless a row has them already, as one does that is only copied."""
        fields = [field for field in self.table.schema if not columns or field.name in columns]
        if self.table.properties.get("hoodie.populate.meta.fields") == "false":
            return pa.Table.from_pylist(rows, pa.schema(fields))
        partition, _, file_id = group.rpartition("/")
        full = [
            dict(zip(META, [self.time, f"{self.time}_0_{n}", str(row["id"]), partition, file_id], strict=True))
            | dict(row)
            for n, row in enumerate(rows)
        ]
        return pa.Table.from_pylist(full, pa.schema([*((name, pa.string()) for name in META), *fields]))

    def store(self, group: str, name: str, data: bytes, stat: Mapping[str, Any]) -> Path:
        partition, _, file_id = group.rpartition("/")
        path = self.table.root / partition / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.parent / ".hoodie_partition_metadata").touch()
        with path.open("ab") as file:
            file.write(data)
        place = {"fileId": file_id, "partitionPath": partition, "path": str(path.relative_to(self.table.root))}
        previous = self.table.slices.get(group, ("null", ""))[0]
        entry = {**place, "prevCommit": previous, "fileSizeInBytes": path.stat().st_size, **stat}
        self.stats.setdefault(partition, []).append(entry)
        return path

    def base(self, group: str, rows: Rows) -> list[dict[str, Any]]:
        """Returns the rows as they are stored."""
        stored = self.stamped(group, rows)
        name = f"{group.rpartition('/')[2]}_0-1-2_{self.time}.parquet"
        self.store(group, name, parquet_bytes(stored), {"numWrites": len(rows)})
        self.table.slices[group] = (self.time, name)
        return list(stored.to_pylist())

    def block(self, group: str, kind: int, header: Mapping[int, str], content: bytes) -> Path:
        instant, base = self.table.slices.get(group, (self.time, ""))
        name = f".{group.rpartition('/')[2]}_{instant if self.table.version < 8 else self.time}.log.1_0-1-2"
        data = log_block(kind, {INSTANT: self.time, **header}, content)
        path = self.store(group, name, data, {"baseFile": base, "logFiles": [name]})
        self.table.slices[group] = (instant, base)
        return path

    def log(self, group: str, rows: Rows, kind: int = AVRO, columns: Sequence[str] = ()) -> Path:
        """With `columns`, a partial update."""
        stored = self.stamped(group, rows, columns)
        record = avro_type("row", pa.struct(stored.schema))
        header = {SCHEMA: json.dumps(record)} | ({IS_PARTIAL: "true"} if columns else {})
        if kind == PARQUET:
            return self.block(group, kind, header, parquet_bytes(stored))
        encoded = [avro.encode(record, row) for row in stored.to_pylist()]
        records = b"".join(struct.pack(">i", len(data)) + data for data in encoded)
        return self.block(group, kind, header, struct.pack(">ii", 3, len(rows)) + records)

    def delete(self, group: str, keys: Sequence[object], ordering: int | None = None) -> Path:
        wrapper = b"\4\0" if ordering is None else b"\6" + avro.varint(ordering)
        partition = avro.encode(["null", "string"], group.rpartition("/")[0])
        listed = avro.items([avro.encode(["null", "string"], str(key)) + partition + wrapper for key in keys])
        header = {SCHEMA: json.dumps(avro_type("row", pa.struct(self.stamped(group, []).schema)))}
        return self.block(group, DELETE, header, struct.pack(">ii", 3, len(listed)) + listed)

    def replace(self, group: str) -> None:
        partition, _, file_id = group.rpartition("/")
        self.replaced.setdefault(partition, []).append(file_id)

    def complete(self) -> None:
        metadata = {
            "partitionToWriteStats": self.stats,
            "extraMetadata": {"schema": json.dumps(avro_type("row", pa.struct(self.table.schema)))},
            "operationType": self.operation,
        } | ({"partitionToReplaceFileIds": self.replaced} if self.replaced else {})
        action = {"compaction": "commit", "clustering": "replacecommit"}.get(self.action, self.action)
        if self.table.version < 8:
            (self.table.timeline / f"{self.time}.{action}").write_text(json.dumps(metadata))
        else:
            self.completion = self.table.tick()
            name = f"{self.time}_{self.completion}.{action}"
            (self.table.timeline / name).write_bytes(avro.container(COMMIT, metadata))

    def leave_timeline(self) -> None:
        """As archiving does, or the end of a rollback."""
        for path in self.table.timeline.glob(f"{self.time}*"):
            path.unlink()
