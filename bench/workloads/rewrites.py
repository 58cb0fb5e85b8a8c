"""Upserts, merges and Z-ordering."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

from .datasets import digest, telemetry
from .harness import OURS, Bench, Row, agree, bytes_in, timed_row
from .scans import exported
from .writes import ZSTD

ROWS = 2_000_000


def stored(bench: Bench, name: str, rows: pa.Table) -> Path:
    path = bench.fresh(name)
    pq.write_table(rows, path)
    return path


def changed_rows(highest_id: int) -> pa.Table:
    keys = np.random.default_rng(2).choice(highest_id, ROWS // 100, replace=False)
    return telemetry(len(keys), seed=3).set_column(0, "id", pa.array(keys))


def upsert(bench: Bench) -> Iterator[Row]:
    rows, changes = telemetry(ROWS), changed_rows(ROWS)
    source, changes_file = stored(bench, "rows.parquet", rows), stored(bench, "changes.parquet", changes)
    ours, theirs = bench.scratch / OURS, bench.scratch / "deltalake"

    def with_deltalake() -> None:
        merger = DeltaTable(theirs).merge(changes, "t.id = s.id", "s", "t", writer_properties=ZSTD)
        merger.when_matched_update_all().when_not_matched_insert_all().execute()

    def copy_base(engine: str) -> None:
        bench.fresh(engine, bench.scratch / f"{engine}-base")

    write_deltalake(bench.fresh("deltalake-base"), rows, writer_properties=ZSTD)
    for kind, title, target in (("cow", "copy-on-write", 5.0), ("mor", "merge-on-read", 10.0)):
        bench.lakekit("write", bench.fresh(f"{OURS}-base"), source, "--key", "id", "--table-type", kind)
        time, peer = bench.against(
            partial(bench.lakekit, "upsert", ours, changes_file), {"deltalake": with_deltalake}, copy_base
        )
        agree(f"{title} upsert", digest(DeltaTable(theirs).to_pyarrow_table()), digest(str(exported(bench, ours))))
        yield timed_row(f"Upsert 1% of 2M rows, {title}", "telemetry", time, peer, target)


def merge(bench: Bench) -> Iterator[Row]:
    """A tenth of the input is new, and each matching row is updated or deleted on a condition."""
    rows, changes = telemetry(ROWS), changed_rows(ROWS + ROWS // 9)
    source, changes_file = stored(bench, "rows.parquet", rows), stored(bench, "changes.parquet", changes)
    ours, theirs = bench.scratch / OURS, bench.scratch / "deltalake"
    clauses = ["MATCHED AND s.x < t.x / 10 THEN DELETE", "MATCHED THEN UPDATE SET *", "NOT MATCHED THEN INSERT *"]

    def with_lakekit() -> None:
        bench.lakekit("merge", ours, changes_file, "--on", "t.id = s.id", *(f"--when={clause}" for clause in clauses))

    def with_deltalake() -> None:
        merger = DeltaTable(theirs).merge(changes, "t.id = s.id", "s", "t", writer_properties=ZSTD)
        merger.when_matched_delete("s.x < t.x / 10.0").when_matched_update_all().when_not_matched_insert_all().execute()

    def copy_base(engine: str) -> None:
        bench.fresh(engine, bench.scratch / f"{engine}-base")

    write_deltalake(bench.fresh("deltalake-base"), rows, writer_properties=ZSTD)
    for kind, title in (("cow", "copy-on-write"), ("mor", "merge-on-read")):
        bench.lakekit("write", bench.fresh(f"{OURS}-base"), source, "--table-type", kind)
        time, peer = bench.against(with_lakekit, {"deltalake": with_deltalake}, copy_base)
        agree(f"{title} merge", digest(DeltaTable(theirs).to_pyarrow_table()), digest(str(exported(bench, ours))))
        yield timed_row(f"Merge 1% into 2M rows, {title}", "telemetry", time, peer, 3.0)


def share_read_by_boxes(table: Path) -> float:
    """The mean share of rows in the files whose bounds touch a random 5% by 5% box."""
    files = pa.table(DeltaTable(table).get_add_actions(flatten=True)).to_pylist()
    rng, read, boxes = random.Random(4), 0, 1000
    for _ in range(boxes):
        corner = {axis: rng.randrange(95_000) for axis in "xy"}
        for file in files:
            if all(file[f"min.{axis}"] < low + 5000 and file[f"max.{axis}"] >= low for axis, low in corner.items()):
                read += file["num_records"]
    return read / boxes / ROWS


def zorder(bench: Bench) -> Iterator[Row]:
    rows, base = telemetry(ROWS), bench.fresh("base")
    write_deltalake(base, rows, writer_properties=ZSTD)
    ours, theirs = bench.scratch / OURS, bench.scratch / "deltalake"
    their_size = size = bytes_in(base) // 64

    def with_deltalake() -> None:
        DeltaTable(theirs).optimize.z_order(["x", "y"], target_size=their_size, writer_properties=ZSTD)

    def with_lakekit() -> None:
        bench.lakekit("optimize", ours, "--zorder", "x,y", "--target-size", size)

    bench.fresh("deltalake", base)
    with_deltalake()
    their_files = len(DeltaTable(theirs).file_uris())
    # Each engine reads the target size in its own way; look for the one that gives no more files than deltalake's.
    for _ in range(20):
        bench.fresh(OURS, base)
        with_lakekit()
        our_files = len(DeltaTable(ours).file_uris())
        if 0.95 * their_files <= our_files <= their_files:
            break
        size = int(size * our_files / (0.98 * their_files))
    time, peer = bench.against(with_lakekit, {"deltalake": with_deltalake}, partial(bench.fresh, copy_of=base))
    agree("Z-order", digest(rows), digest(DeltaTable(ours).to_pyarrow_table()))
    yield timed_row("Z-order 2M rows on two columns", "telemetry", time, peer, 3.0)
    mine, other = share_read_by_boxes(ours), share_read_by_boxes(theirs)
    note = f"{our_files} files against {their_files}"
    yield Row(
        "Rows read by a 5% by 5% box", "telemetry", f"{mine:.1%}", "deltalake", f"{other:.1%}", other / mine, 1, note
    )
