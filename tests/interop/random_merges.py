"""Seeded random merges, which lakekit and a peer each run on a table of their own."""

import random
from dataclasses import dataclass

from harness import peer

pa, pq = peer("pyarrow"), peer("pyarrow.parquet")

SCHEMA = pa.schema([("id", pa.int64()), ("zone", pa.string()), ("n", pa.int32()), ("note", pa.string())])
FEED = "delta.enableChangeDataFeed"

# The input never has an id twice, so each of these matches a stored row with at most one input row.
CONDITIONS = [
    "t.id = s.id",
    "s.id = t.id AND t.zone = s.zone",
    "t.id = s.id AND t.zone = 'a'",
    "t.id = s.id AND t.n < s.n",
    "t.id = s.id AND s.n > 20",
    "t.id = s.id + 1",
    "t.id >= s.id AND t.id <= s.id",
    "(t.id IS NOT DISTINCT FROM s.id)",
]
TESTS = {
    "MATCHED": ["s.n > t.n", "t.note IS NULL", "s.zone <> t.zone", "s.n % 3 = 0 OR t.n > 80", "s.note LIKE 'x%'"],
    "NOT MATCHED": ["s.n > 30", "s.note IS NOT NULL", "s.zone = 'b'"],
    "NOT MATCHED BY SOURCE": ["t.n < 15", "t.zone = 'c' AND t.id > 40", "t.note IS NULL"],
}
VALUES = {
    "MATCHED": {"n": "t.n + s.n", "note": "coalesce(s.note, t.note)", "zone": "s.zone"},
    "NOT MATCHED": {"id": "s.id", "n": "s.n * 2", "note": "'new'", "zone": "s.zone"},
    "NOT MATCHED BY SOURCE": {"n": "t.n - 1", "note": "'stale'", "zone": "'c'"},
}


@dataclass
class Clause:
    rows: str
    condition: str | None
    action: str
    values: dict[str, str] | None = None  # none is *

    def __str__(self):
        head = f"{self.rows}{f' AND {self.condition}' if self.condition else ''} THEN {self.action}"
        if self.action == "DELETE":
            return head
        if self.action == "UPDATE":
            return f"{head} SET {', '.join(map(' = '.join, self.values.items())) if self.values else '*'}"
        return (
            f"{head} ({', '.join(self.values)}) VALUES ({', '.join(self.values.values())})"
            if self.values
            else f"{head} *"
        )


def random_rows(rng, ids):
    def sometimes(value):
        return None if rng.random() < 0.15 else value

    rows = [
        {
            "id": key,
            "zone": sometimes(rng.choice("abc")),
            "n": sometimes(rng.randrange(100)),
            "note": sometimes(rng.choice("xyz") * rng.randint(1, 30)),
        }
        for key in ids
    ]
    return pa.Table.from_pylist(rows, SCHEMA)


def stored_rows(rng):
    """Some ids come twice."""
    return random_rows(rng, [None, *rng.choices(range(80), k=60)])


def input_rows(rng):
    return random_rows(rng, rng.sample([None, *range(100)], rng.choice([1, 8, 40, 70])))


def random_clauses(rng):
    clauses = []
    for rows, tests in TESTS.items():
        count = rng.choice([0, 1, 1, 2, 3])
        for index in range(count):
            condition = None if index == count - 1 and rng.random() < 0.5 else rng.choice(tests)
            action = "INSERT" if rows == "NOT MATCHED" else rng.choice(["UPDATE", "UPDATE", "DELETE"])
            if action == "DELETE" and rows != "MATCHED":
                condition = rng.choice(tests)  # so that the table does not run empty
            star = rows != "NOT MATCHED BY SOURCE" and rng.random() < 0.4
            values = dict(rng.sample(sorted(VALUES[rows].items()), rng.randint(1, 3)))
            clauses.append(Clause(rows, condition, action, None if star else values))
    return clauses or random_clauses(rng)


def random_merges(seed, count):
    """The first rows of a table, and then merges as (input, condition, clauses)."""
    rng = random.Random(seed)
    return stored_rows(rng), [(input_rows(rng), rng.choice(CONDITIONS), random_clauses(rng)) for _ in range(count)]


def bag(rows, *more):
    return sorted((tuple(row[name] for name in (*SCHEMA.names, *more)) for row in rows), key=repr)


class Ours:
    """lakekit's table."""

    def __init__(self, lakekit, folder, rows, *flags):
        self.lakekit, self.path, self.input = lakekit, folder / "ours", folder / "input.parquet"
        pq.write_table(rows, self.input)
        lakekit.run("write", self.path, self.input, "--property", f"{FEED}=true", *flags)

    def merge(self, rows, on, clauses):
        """Returns the change feed of the merge, having held the dry run and the report against it."""
        pq.write_table(rows, self.input)
        command = ["merge", self.path, self.input, "--on", on, *(f"--when={clause}" for clause in clauses)]
        [preview], [report] = self.lakekit.rows(*command, "--dry-run"), self.lakekit.rows(*command)
        assert report["version"] == preview["version"] + report["commits"]
        feed = self.lakekit.rows("changes", self.path, "--from", report["version"]) if report["commits"] else []
        for count, kind in (("inserted", "insert"), ("updated", "update_postimage"), ("deleted", "delete")):
            assert preview[count] == report[count] == sum(row["_change_type"] == kind for row in feed)
        return bag(feed, "_change_type")

    def rows(self):
        return bag(self.lakekit.rows("scan", self.path))
