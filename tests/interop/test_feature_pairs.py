"""Every pair of features, under seeded random operations by lakekit and deltalake in turn, against a model.

`LAKEKIT_PAIR_SEEDS=20` tries each pair with that many seeds.
"""

import itertools
import os
import random
from collections import Counter
from typing import NamedTuple

import logs
import pytest
from harness import peer

deltalake = peer("deltalake")
pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

FLAGS = {
    "key": ["--key", "id"],
    "ordering": ["--ordering", "seq"],
    "vectors": ["--table-type", "mor"],
    "feed": ["--property", "delta.enableChangeDataFeed=true"],
    "mapping": ["--property", "delta.columnMapping.mode=name"],
    "partitions": ["--partition-by", "place"],
    "savepoints": [],
    "appends": [],
    "mirror": [],
}
PLACES = ["AT&T", "a b", "x=1/é", "1+1,50%", None]
STEPS = 12


class Row(NamedTuple):
    id: int
    seq: int
    place: str | None
    value: int


class Trial:
    """One table, and what it should hold. An operation changes both."""

    def __init__(self, lakekit, folder, features, rng):
        self.lakekit, self.folder, self.rng = lakekit, folder, rng
        self.features = {*features, *(["key"] if "ordering" in features else [])}
        self.path = folder / "t"
        self.value_name = "value"
        self.clock = itertools.count(1)
        self.rows = []
        self.deleted_keys = set()  # those that a late event must not bring back
        self.savepoints = {}
        self.appended = []

    def run(self, command, *flags, **options):
        return self.lakekit.run(command, self.path, *flags, "--quiet", **options)

    def arrow(self, rows):
        kinds = [pa.int64(), pa.int64(), pa.string(), pa.int64()]
        columns = [pa.array([row[index] for row in rows], kind) for index, kind in enumerate(kinds)]
        return pa.table(columns, ["id", "seq", "place", self.value_name])

    def file_of(self, table):
        pq.write_table(table, self.folder / "in.parquet")
        return self.folder / "in.parquet"

    def fresh(self, key=None):
        now = next(self.clock)
        return Row(now if key is None else key, now, self.rng.choice(PLACES), now)

    def some_keys(self):
        """Stored ones, deleted ones and a new one."""
        known = sorted({row.id for row in self.rows} | self.deleted_keys)
        return [*self.rng.sample(known, min(len(known), 3)), next(self.clock)]

    def some_filter(self):
        """As SQL, and as a function."""
        bound, place = self.rng.choice([row.id for row in self.rows] or [0]), self.rng.choice(PLACES[:-1])
        return self.rng.choice(
            [
                (f"id < {bound}", lambda row: row.id < bound),
                (f"id % 3 = {bound % 3}", lambda row: row.id % 3 == bound % 3),
                (f"place = '{place}'", lambda row: row.place == place),
                (f"place is null or id = {bound}", lambda row: row.place is None or row.id == bound),
            ]
        )

    def put(self, row):
        self.rows = [other for other in self.rows if other.id != row.id] + [row]
        self.deleted_keys.discard(row.id)

    def raise_values(self, matches):
        self.rows = [row._replace(value=row.value + 1000) if matches(row) else row for row in self.rows]

    def create(self):
        self.rows = [self.fresh() for _ in range(12)]
        flags = [word for feature in sorted(self.features) for word in FLAGS[feature]]
        self.run("write", self.file_of(self.arrow(self.rows)), *flags)

    def write(self):
        rows = [self.fresh(key) for key in (self.some_keys() if "key" in self.features else [None] * 4)]
        self.run("write", self.file_of(self.arrow(rows)))
        for row in rows:
            self.put(row)

    def overwrite(self):
        self.rows, self.deleted_keys = [self.fresh() for _ in range(8)], set()
        self.run("write", self.file_of(self.arrow(self.rows)), "--mode", "overwrite")

    def apply_events(self):
        events, operations = [], []
        for key in self.some_keys():
            known = key in self.deleted_keys or any(row.id == key for row in self.rows)
            late = "ordering" in self.features and known and self.rng.random() < 0.4
            events.append(self.fresh(key)._replace(seq=0) if late else self.fresh(key))
            operations.append(self.rng.choice("UD"))
            if not late:
                self.put(events[-1])
            if not late and operations[-1] == "D":
                self.rows.pop()
                self.deleted_keys.add(key)
        self.run("upsert", self.file_of(self.arrow(events).append_column("op", [operations])), "--op-column", "op")

    def delete(self):
        sql, matches = self.some_filter()
        self.run("delete", "--where", sql)
        self.rows = [row for row in self.rows if not matches(row)]

    def update(self):
        sql, matches = self.some_filter()
        self.run("update", "--where", sql, "--set", f"{self.value_name} = {self.value_name} + 1000")
        self.raise_values(matches)

    def tidy(self):
        self.run("optimize")
        self.run("checkpoint")
        self.run("vacuum", "--retain", "0s", "--force")

    def rename(self):
        old, self.value_name = self.value_name, f"value{next(self.clock)}"
        self.run("alter", "--rename-column", f"{old}={self.value_name}")

    def save(self):
        name = f"point{next(self.clock)}"
        self.run("savepoint", name)
        self.savepoints[name] = (list(self.rows), self.value_name)

    def restore(self):
        name = self.rng.choice(sorted(self.savepoints))
        self.run("restore", "--savepoint", name)
        rows, self.value_name = self.savepoints[name]
        self.rows, self.deleted_keys = list(rows), set()

    def ship(self):
        if "mirror" in self.features:
            self.run("sync", self.folder / "mirror", "--mode", "mirror")
            self.check_rows(self.folder / "mirror", self.rows)
        if {"appends", "mapping"} <= self.features:
            assert "column mapping" in self.run("sync", self.folder / "lake", "--skip-changes", code=1).stderr
        elif "appends" in self.features:
            self.run("sync", self.folder / "lake", "--skip-changes")
            self.check_rows(self.folder / "lake", self.appended)

    def they_append(self):
        rows = [self.fresh() for _ in range(4)]
        deltalake.write_deltalake(self.path, self.arrow(rows), mode="append")
        self.rows += rows

    def they_delete(self):
        sql, matches = self.some_filter()
        deltalake.DeltaTable(self.path).delete(sql)
        self.rows = [row for row in self.rows if not matches(row)]

    def they_update(self):
        sql, matches = self.some_filter()
        deltalake.DeltaTable(self.path).update({self.value_name: f"{self.value_name} + 1000"}, predicate=sql)
        self.raise_values(matches)

    def they_merge(self):
        rows = [self.fresh(key) for key in self.some_keys()]
        merge = deltalake.DeltaTable(self.path).merge(self.arrow(rows), "t.id = s.id", "s", "t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()
        for row in rows:
            self.put(row)

    def they_tidy(self):
        table = deltalake.DeltaTable(self.path)
        if "mapping" not in self.features:  # which deltalake cannot compact
            table.optimize.compact()
        table.create_checkpoint()

    def choose(self, their_turn):
        if their_turn:
            return self.rng.choice(
                [self.they_append, self.they_delete, self.they_update, self.they_merge, self.they_tidy]
            )
        own = {
            "key": [self.apply_events] * 3,
            "mapping": [self.rename],
            "savepoints": [self.save, self.restore],
            "appends": [self.ship],
            "mirror": [self.ship],
        }
        general = [self.write, self.write, self.overwrite, self.delete, self.update, self.tidy]
        return self.rng.choice(general + [step for name in sorted(self.features) for step in own.get(name, [])])

    def our_rows(self, path, *flags):
        return Counter(Row(*row.values()) for row in self.lakekit.rows("scan", path, *flags))

    def check_rows(self, path, wanted):
        assert self.our_rows(path) == Counter(wanted)
        seen = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path)).execute("select * from t")
        names = self.arrow([]).column_names
        assert Counter(Row(*row.values()) for row in pa.table(seen).select(names).to_pylist()) == Counter(wanted)

    def check_changes(self, first_version, before):
        """The changes since then lead from the rows before to those now."""
        rows = Counter(before)
        for change in self.lakekit.rows("changes", self.path, "--from", first_version):
            row = Row(*list(change.values())[:4])
            rows[row] += 1 if change["_change_type"] in ("insert", "update_postimage") else -1
        assert rows == Counter(self.rows)

    def version(self):
        return int(logs.commits(self.path)[-1].stem)

    def step(self, operation):
        print(operation.__name__)
        before, name, version = list(self.rows), self.value_name, self.version()
        operation()
        self.check_rows(self.path, self.rows)
        if operation != self.restore and set(before) <= set(self.rows):
            self.appended += set(self.rows) - set(before)
        if self.version() > version and name == self.value_name:
            self.check_changes(version + 1, before)

    def play(self):
        self.create()
        self.appended = list(self.rows)
        self.ship()
        if "savepoints" in self.features:
            self.save()
        for number in range(STEPS):
            self.step(self.choose(their_turn=number % 3 == 1))
        self.step(self.tidy)
        self.ship()
        for name, (rows, _) in self.savepoints.items():
            assert self.our_rows(self.path, "--savepoint", name) == Counter(rows)
        self.run("verify")


@pytest.mark.parametrize("seed", range(int(os.environ.get("LAKEKIT_PAIR_SEEDS", "1"))))
@pytest.mark.parametrize("pair", list(itertools.combinations(FLAGS, 2)), ids="+".join)
def test_two_features_work_together(lakekit, tmp_path, pair, seed):
    Trial(lakekit, tmp_path, pair, random.Random(f"{pair}{seed}")).play()
