"""Seeded tables that `sync` publishes as Hudi, and what any reader of Hudi must find in them."""

import datetime as dt
import os
import random
import subprocess
from collections import Counter
from decimal import Decimal

from harness import BUILD, PATIENCE_SECONDS, peer

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

PLACES = ["plain", "a/b=c %", "é<>|+", None]
SCHEMA = pa.schema({"id": pa.int64(), "ts": pa.int64(), "p": pa.string(), "price": pa.decimal128(9, 2)})
# The mode, and the flags that create the source.
KINDS = {
    "append": ("append", ["--partition-by", "p"]),
    "keyed": ("mirror", ["--key", "id", "--ordering", "ts", "--partition-by", "p"]),
    "deletion-vectors": ("mirror", ["--key", "id", "--ordering", "ts", "--table-type", "mor"]),
    "keyless": ("mirror", []),
}

EVERY_TYPE = {
    "id": (pa.int64(), 1),
    "flag": (pa.bool_(), True),
    "tiny": (pa.int8(), -128),
    "small": (pa.int16(), 300),
    "single": (pa.float32(), 1.5),
    "real": (pa.float64(), -0.1),
    "text": (pa.string(), "é,:"),
    "raw": (pa.binary(), b"\0\xff"),
    "cents": (pa.decimal128(4, 2), Decimal("-12.34")),
    "eight_bytes": (pa.decimal128(18, 3), Decimal("-123456789012345.678")),
    "huge": (pa.decimal128(30, 1), Decimal("1" * 29 + ".5")),
    "day": (pa.date32(), dt.date(1969, 12, 31)),
    "at": (pa.timestamp("us", "UTC"), dt.datetime(2024, 1, 31, 8, 15, 0, 1, dt.UTC)),
    "numbers": (pa.list_(pa.int16()), [1, 2]),
    "inner": (pa.struct({"a": pa.decimal128(5, 1), "b": pa.list_(pa.string())}), {"a": Decimal("0.5"), "b": ["x"]}),
    "items": (pa.list_(pa.struct({"a": pa.int64(), "b": pa.string()})), [{"a": 1, "b": "y"}]),
    "prices": (pa.map_(pa.string(), pa.decimal128(9, 2)), [("k", Decimal("1.25"))]),
}


def plain(value):
    """One spelling for what pyarrow and PySpark give. Nulls are left out, as an older row lacks a newer column."""
    if isinstance(value, dict):
        return tuple(sorted((name, plain(item)) for name, item in value.items() if item is not None))
    if isinstance(value, list | tuple):
        return tuple(plain(item) for item in value)
    if isinstance(value, dt.datetime):
        return value.replace(tzinfo=None)
    return bytes(value) if isinstance(value, bytearray) else value


def bag(rows):
    return Counter(plain({name: row[name] for name in row if not name.startswith("_hoodie_")}) for row in rows)


def listing(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Publication:
    def __init__(self, lakekit, folder, mode="mirror", flags=()):
        self.lakekit, self.folder, self.mode, self.flags = lakekit, folder, mode, flags
        self.source, self.target = folder / "source", folder / "target"
        self.states = []  # the instant of each commit, and the source's rows then
        folder.mkdir(exist_ok=True)

    def load(self, rows, schema, *flags, command="write"):
        pq.write_table(pa.Table.from_pylist(rows, schema), self.folder / "in.parquet")
        self.lakekit.run(command, self.source, self.folder / "in.parquet", "--durability", "none", *flags)

    def rows_of(self, table):
        self.lakekit.run("scan", table, "--output", self.folder / "out.parquet")
        return pq.read_table(self.folder / "out.parquet").to_pylist()

    def sync_arguments(self):
        return ["sync", self.source, self.target, "--target-format", "hudi", "--mode", self.mode, *self.flags]

    def publish(self):
        [report] = self.lakekit.rows(*self.sync_arguments())
        if report["commits"]:
            self.states.append((str(report["target_version"]), bag(self.rows_of(self.source))))

    def changes_since(self, index):
        """The rows that have arrived or changed after that state, and are still there."""
        untouched = self.states[index][1]
        for _, rows in self.states[index:]:
            untouched = untouched & rows
        return self.states[-1][1] - untouched


def play(lakekit, folder, kind, seed, steps, keep_commits=4):
    """Publishes after each of some appends, upserts and deletes. A new column comes two steps before the end."""
    mode, flags = KINDS[kind]
    table = Publication(lakekit, folder, mode, ["--keep-commits", keep_commits])
    rng, schema, ids = random.Random(seed), SCHEMA, []

    def rows(keys, step):
        prices = [Decimal(rng.randrange(-9999, 9999)) / 100 for _ in keys]
        return [
            {"id": key, "ts": step, "p": rng.choice(PLACES), "price": price, "note": f"note {step}"}
            for key, price in zip(keys, prices, strict=True)
        ]

    def new_ids():
        ids.extend(range(len(ids), len(ids) + 6))
        return ids[-6:]

    table.load(rows(new_ids(), 0), schema, *flags)
    table.publish()
    for step in range(1, steps):
        operation = "append" if mode == "append" else ["upsert", "append", "delete"][(step + seed) % 3]
        if step == steps - 2:
            schema = schema.append(pa.field("note", pa.string()))
            lakekit.run("alter", table.source, "--add-column", "note string")
        if operation == "append":
            table.load(rows(new_ids(), step), schema)
        elif operation == "upsert":
            table.load(rows(rng.sample(ids, 3) + new_ids()[:2], step), schema, "--key", "id", command="upsert")
        else:
            lakekit.run("delete", table.source, "--where", f"id % 5 = {rng.randrange(5)} or p = 'plain'")
        if rng.random() < 0.3:
            lakekit.run("optimize", table.source)
        table.publish()
    return table


def check_queries(reader, table, looks_back):
    """`reader` has `snapshot(path)`, `as_of(path, instant)` and `between(path, after, until)`."""
    last, rows = table.states[-1]
    assert bag(reader.snapshot(table.target)) == rows
    for back in looks_back:
        index = len(table.states) - 1 - back
        instant, rows = table.states[index]
        assert bag(reader.as_of(table.target, instant)) == rows
        assert bag(reader.between(table.target, instant, last)) == table.changes_since(index)


def publish_every_type(lakekit, folder):
    table = Publication(lakekit, folder)
    schema = pa.schema({name: kind for name, (kind, _) in EVERY_TYPE.items()})
    full = {name: value for name, (_, value) in EVERY_TYPE.items()}
    table.load([full, {"id": 2}, {**full, "id": 3}], schema, "--key", "id")
    table.publish()
    lakekit.run("update", table.source, "--set", "text = 'changed'", "--where", "id = 3")
    table.publish()
    return table


def crash_states(folder):
    """Tables as a kill or a power cut at each storage call leaves them, and the rows that each must show."""
    subprocess.run(
        [BUILD / "tests" / "test_ops_publish", "-tc=a crash*"],
        env={**os.environ, "LAKEKIT_CRASH_STATES": str(folder)},
        check=True,
        timeout=PATIENCE_SECONDS,
    )
    return [(state / "t", (state / "rows.txt").read_text().split()) for state in sorted(folder.iterdir())]
