"""Scanning a Hudi merge-on-read table, beside hudi-rs."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from hudi import HudiTableBuilder

from workloads import hudi_tables
from workloads.harness import Bench, Row, agree, timed_row

GROUPS = 4
GROUP_ROWS = 250_000
SCHEMA = pa.schema({"id": pa.int64(), "ts": pa.int64(), "device": pa.string(), "temp": pa.float64(), "x": pa.int32()})


def make_table(root: Path) -> None:
    """Two writes each update 5% of the rows, and a third deletes 1%."""
    chance = random.Random(1)

    def row(key: int, ts: int) -> dict[str, Any]:
        device, temp = f"device-{chance.randrange(1000)}", chance.randrange(4000) / 100
        return {"id": key, "ts": ts, "device": device, "temp": temp, "x": chance.randrange(100_000)}

    table = hudi_tables.Table(root, SCHEMA, 8, {})
    groups = {f"group{n}-0": range(n * GROUP_ROWS, (n + 1) * GROUP_ROWS) for n in range(GROUPS)}
    with table.write("INSERT") as write:
        for group, keys in groups.items():
            write.base(group, [row(key, 1) for key in keys])
    for ts in (2, 3):
        with table.write() as write:
            for group, keys in groups.items():
                write.log(group, [row(key, ts) for key in chance.sample(keys, GROUP_ROWS // 20)])
    with table.write("DELETE") as write:
        for group, keys in groups.items():
            write.delete(group, chance.sample(keys, GROUP_ROWS // 100))


def scan(bench: Bench) -> Iterator[Row]:
    root = bench.data / "hudi-merge-on-read"
    if not root.exists():
        make_table(bench.fresh("hudi"))
        (bench.scratch / "hudi").rename(root)

    def peer() -> Any:
        return pa.Table.from_batches(HudiTableBuilder.from_base_uri(str(root)).build().read())

    if bench.check:
        bench.lakekit("scan", root, "--format", "parquet", "--output", bench.fresh("rows.parquet"))
        tables = [pq.read_table(bench.scratch / "rows.parquet"), peer()]
        agree("merge-on-read", *(table.select(SCHEMA.names).cast(SCHEMA).sort_by("id") for table in tables))
    times = bench.against(lambda: bench.lakekit("scan", root, "--format", "null"), {"hudi": peer})
    yield timed_row("Hudi merge-on-read scan, gzip", "1M rows, 11% in logs", *times, 1.0)
