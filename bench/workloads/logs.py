"""Opening tables with long logs. The logs are made here, and name data files that need not exist."""

import json
import random
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from deltalake import DeltaTable

from .harness import Bench, Row, agree, bytes_in, size_row, timed_row

COLUMNS = {
    "id": "long",
    "ts": "timestamp",
    "device": "string",
    "temp": "double",
    "load": "float",
    "x": "integer",
    "y": "integer",
    "state": "string",
}
START_MILLIS = 1_704_067_200_000


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def instant(millis: int) -> str:
    return datetime.fromtimestamp(millis / 1000, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def add_actions(seed: int) -> Iterator[dict[str, object]]:
    """Files as a telemetry writer would leave them, about a thousand rows each."""
    rng, first, temp = random.Random(seed), 0, 20.0

    def bounds(row: int, edge: int) -> dict[str, object]:
        """The lower bounds for an `edge` of 0, the upper for 1."""
        inward = 1 - 2 * edge
        return {
            "id": row,
            "ts": instant(START_MILLIS + row),
            "device": f"device-{999 * edge + inward * rng.randrange(3):04d}",
            "temp": round(temp - inward * rng.uniform(0, 2), 2),
            "load": round(edge + inward * rng.expovariate(1000), 7),
            "x": 99_999 * edge + inward * int(rng.expovariate(0.01)),
            "y": 99_999 * edge + inward * int(rng.expovariate(0.01)),
            "state": "warning" if edge else "fault",
        }

    while True:
        rows = rng.randrange(900, 1100)
        stats = {
            "numRecords": rows,
            "minValues": bounds(first, 0),
            "maxValues": bounds(first + rows - 1, 1),
            "nullCount": {name: rng.randrange(80, 120) if name == "load" else 0 for name in COLUMNS},
        }
        first, temp = first + rows, temp + rng.gauss(0, 1.5)
        yield {
            "path": f"part-00000-{uuid.UUID(int=rng.getrandbits(128), version=4)}-c000.zstd.parquet",
            "partitionValues": {},
            "size": rows * 14 + rng.randrange(2000, 2400),
            "modificationTime": START_MILLIS + first,
            "dataChange": True,
            "stats": compact(stats),
        }


def opening_actions() -> list[dict[str, object]]:
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in COLUMNS.items()]
    metadata = {
        "id": str(uuid.UUID(int=1, version=4)),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": compact({"type": "struct", "fields": fields}),
        "partitionColumns": [],
        "configuration": {},
        "createdTime": START_MILLIS,
    }
    return [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]


def table_with_log(folder: Path, commits: int, files_each: int, checkpoint: bool) -> Path:
    table = folder / f"log-{commits}x{files_each}"
    if table.exists():
        return table
    log = table.with_suffix(".partial") / "_delta_log"
    log.mkdir(parents=True, exist_ok=True)
    adds = add_actions(seed=commits)
    for version in range(commits):
        info = {"timestamp": START_MILLIS + version * files_each * 1000, "operation": "WRITE"}
        actions: list[dict[str, object]] = [{"commitInfo": {**info, "operationParameters": {"mode": "Append"}}}]
        actions += opening_actions() if version == 0 else []
        actions += [{"add": next(adds)} for _ in range(files_each)]
        (log / f"{version:020d}.json").write_text("".join(compact(action) + "\n" for action in actions))
    if checkpoint:
        DeltaTable(log.parent).create_checkpoint()
    return log.parent.rename(table)


def time_open(bench: Bench, workload: str, table: Path, files: int, target: float) -> Row:
    agree(workload, files, bench.record("info", table)["num_files"], len(DeltaTable(table).file_uris()))
    ours, peer = bench.against(
        partial(bench.lakekit, "info", table), {"deltalake": lambda: DeltaTable(table).file_uris()}
    )
    return timed_row(workload, f"{files:,} files", ours, peer, target)


def open_tables(bench: Bench) -> Iterator[Row]:
    yield time_open(bench, "Open 2,000 JSON commits", table_with_log(bench.data, 2000, 10, False), 20_000, 5.0)
    table = table_with_log(bench.data, 100, 1000, True)
    yield time_open(bench, "Open a checkpoint", table, 100_000, 3.0)
    indexed = bench.fresh("indexed", table)
    bench.lakekit("index", indexed)
    yield time_open(bench, "Open with the index", indexed, 100_000, 20.0)
    checkpoint = ("checkpoint", bytes_in(table / "_delta_log"))
    yield size_row("Size of the index", "100,000 files", bytes_in(indexed / "_lakekit", "*"), checkpoint, 2.5)
