"""merge beside deltalake, and the commands around it: dry runs, overwriting partitions and changing types."""

import json

import pytest
from harness import peer
from random_merges import FEED, Ours, bag, random_merges

pa, pq, deltalake = map(peer, ["pyarrow", "pyarrow.parquet", "deltalake"])

UPSERT = ["--when", "MATCHED THEN UPDATE SET *", "--when", "NOT MATCHED THEN INSERT *"]


def merge_with_deltalake(path, rows, on, clauses):
    """Returns the change feed of the merge."""
    table = deltalake.DeltaTable(path)
    before, merger = table.version(), table.merge(rows, on, "s", "t")
    for clause in clauses:
        method = f"when_{clause.rows}_{clause.action}".lower().replace(" ", "_")
        if clause.action == "DELETE" or not clause.values:
            getattr(merger, method if clause.action == "DELETE" else f"{method}_all")(predicate=clause.condition)
        else:
            getattr(merger, method)(clause.values, predicate=clause.condition)
    merger.execute()
    return feed_by_deltalake(path, before + 1)


def feed_by_deltalake(path, version):
    table = deltalake.DeltaTable(path)
    if table.version() < version:
        return []
    return bag(pa.table(table.load_cdf(starting_version=version).read_all()).to_pylist(), "_change_type")


def read_by_deltalake(path):
    return pa.table(
        deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path)).execute("SELECT * FROM t").read_all()
    ).to_pylist()


@pytest.mark.parametrize("seed", range(8))
def test_random_merges_give_the_rows_and_feed_of_deltalake(lakekit, tmp_path, seed):
    rows, merges = random_merges(seed, 6)
    kind, partitioned = ("cow", "mor")[seed % 2], seed % 4 > 1
    ours = Ours(lakekit, tmp_path, rows, "--table-type", kind, *(["--partition-by", "zone"] if partitioned else []))
    theirs = tmp_path / "theirs"
    deltalake.write_deltalake(theirs, rows, configuration={FEED: "true"})
    for merge in merges:
        described = [merge[1], *map(str, merge[2])]
        version = lakekit.rows("info", ours.path)[0]["version"]
        feed = ours.merge(*merge)
        assert feed == merge_with_deltalake(theirs, *merge), described
        assert ours.rows() == bag(read_by_deltalake(theirs)), described
        if kind == "cow":
            assert feed == feed_by_deltalake(ours.path, version + 1), described


class Table:
    """A table, and CSV inputs for it."""

    def __init__(self, lakekit, folder):
        self.lakekit, self.path, self.input = lakekit, folder / "t", folder / "in.csv"

    def given(self, command, text, *flags):
        self.input.write_text(text)
        return [command, self.path, self.input, *flags]

    def load(self, command, text, *flags):
        return self.lakekit.run(*self.given(command, text, *flags))

    def lines(self):
        return sorted(self.lakekit.run("scan", self.path).stdout.splitlines()[1:])

    def files(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}


@pytest.fixture
def table(lakekit, tmp_path):
    return Table(lakekit, tmp_path)


def test_several_input_rows_for_one_stored_row_are_refused_by_key(lakekit, table):
    table.load("write", "id,v\n1,a\n2,b\n")
    before, twice = table.files(), "id,v\n2,x\n3,y\n3,z\n2,w\n"
    assert "t.id = '2'" in lakekit.refusal(*table.given("merge", twice, "--on", "t.id = s.id", *UPSERT))
    assert table.files() == before
    table.load("merge", twice, "--on", "t.id = s.id", "--when", "MATCHED THEN DELETE", *UPSERT[2:])
    assert table.lines() == ["1,a", "3,y", "3,z"]
    assert "lakekit.key" not in lakekit.rows("info", table.path)[0]["properties"]


@pytest.mark.parametrize(
    ("on", "clauses", "code", "words"),
    [
        ("id = id", ["MATCHED THEN DELETE"], 1, "write t.id or s.id"),
        ("t.id = s.nope", ["MATCHED THEN DELETE"], 1, "nope"),
        ("t.id = s.id", ["MATCHED THEN INSERT *"], 2, "can only UPDATE or DELETE"),
        ("t.id = s.id", ["MATCHED THEN UPDATE v = 1"], 2, "THEN UPDATE SET"),
        ("t.id = s.id", ["NOT MATCHED THEN INSERT (id, v) VALUES (1)"], 2, "one value for each column"),
        ("t.id = s.id", ["NOT MATCHED AND t.v = 'a' THEN INSERT *"], 1, "no row of the table"),
        ("t.id = s.id", ["NOT MATCHED BY SOURCE THEN UPDATE SET v = s.v"], 1, "no row of the input"),
        ("t.id = s.id", ["MATCHED THEN DELETE", "MATCHED AND s.v = 'a' THEN DELETE"], 1, "an earlier clause"),
        ("t.id = s.id", ["MATCHED THEN UPDATE SET id = t.id / (s.id - 1)"], 1, "zero"),
        ("t.id = s.id", ["NOT MATCHED THEN INSERT (v) VALUES (s.v)"], 1, "NOT NULL"),
        ("t.id = s.id", [], 2, "--when"),
    ],
)
def test_a_wrong_merge_is_refused_in_one_line(lakekit, table, on, clauses, code, words):
    table.load("write", "id,v\n1,a\n", "--schema", "id long not null, v string")
    command = table.given("merge", "id,v\n1,b\n2,c\n", "--on", on, *(f"--when={clause}" for clause in clauses))
    assert words in lakekit.refusal(*command, code=code)
    assert table.lines() == ["1,a"]


def test_merge_adds_columns_happens_once_and_says_what_it_left_out(lakekit, table):
    table.load("write", "id,v\n1,a\n2,b\n")
    assert "'w'" in table.load("merge", "id,w\n1,5\n", "--on", "t.id = s.id", *UPSERT).stderr
    assert table.lines() == ["1,a", "2,b"]
    grow = ["--on", "t.id = s.id", "--merge-schema", "--txn", "app:1", "--when"]
    grow.append("MATCHED THEN UPDATE SET t.w = CASE WHEN s.w > 1 THEN s.w + coalesce(t.w, 0) END")
    for _ in range(2):
        table.load("merge", "id,w,unused\n1,5,x\n", *grow)
        assert table.lines() == ["1,a,5", "2,b,"]
    assert lakekit.rows(*table.given("merge", "id,w\n1,5\n", *grow, "--dry-run"))[0]["updated"] == 0


def test_an_empty_input_deletes_what_it_lacks_but_not_in_parts(lakekit, table):
    table.load("write", "id,v\n1,a\n2,b\n")
    command = table.given("merge", "id,v\n", "--on", "t.id = s.id", "--when", "NOT MATCHED BY SOURCE THEN DELETE")
    assert "--commit-every" in lakekit.refusal(*command, "--commit-every", 5)
    assert lakekit.rows(*command)[0]["deleted"] == 2
    assert table.lines() == []


def test_merge_cannot_double_the_key_of_a_table(lakekit, table):
    table.load("write", "id,v\n1,a\n2,b\n", "--key", "id")
    for on, text in (("t.v = s.v", "id,v\n2,c\n"), ("t.id = s.id", "id,v\n3,c\n3,d\n")):
        assert "several rows with the key" in lakekit.refusal(*table.given("merge", text, "--on", on, *UPSERT))
    assert "is null" in lakekit.refusal(*table.given("merge", "id,v\n,c\n", "--on", "t.id = s.id", *UPSERT))
    table.load("merge", "id,v\n2,c\n3,d\n", "--on", "t.id = s.id", *UPSERT)
    assert table.lines() == ["1,a", "2,c", "3,d"]


def test_merge_opens_only_the_files_that_can_hold_its_keys(lakekit, table):
    table.load("write", "id,v\n" + "".join(f"{key},a\n" for key in range(200)), "--commit-every", 10)
    [report] = lakekit.rows(*table.given("merge", "id,v\n15,b\n181,b\n900,b\n", "--on", "t.id = s.id", *UPSERT))
    assert (report["files_opened"], report["updated"], report["inserted"], report["copied"]) == (2, 2, 1, 18)


def test_a_dry_run_counts_and_leaves_every_file_as_it_was(lakekit, table):
    table.load("write", "id,v\n1,a\n2,b\n3,b\n", "--partition-by", "v")
    before = table.files()
    assert lakekit.rows("delete", table.path, "--where", "v = 'b' OR id = 1", "--dry-run")[0]["deleted"] == 3
    assert lakekit.rows("update", table.path, "--set", "id = 0", "--where", "id > 1", "--dry-run")[0]["updated"] == 2
    assert "zero" in lakekit.refusal("update", table.path, "--set", "id = 1 / (id - 2)", "--dry-run")
    merge = table.given("merge", "id,w\n1,1\n9,1\n", "--on", "t.id = s.id", *UPSERT, "--merge-schema", "--dry-run")
    assert lakekit.rows(*merge)[0]["inserted"] == 1
    assert table.files() == before


def test_an_upsert_says_which_columns_it_nulled(table):
    assert table.load("upsert", "id,v,w\n1,a,b\n", "--key", "id").stderr == ""
    assert table.load("upsert", "id,v\n1,c\n", "--partial").stderr == ""
    assert "lacks 'w', which is now null" in table.load("upsert", "id,v\n1,d\n").stderr
    assert table.lines() == ["1,d,"]


@pytest.mark.parametrize("key", [[], ["--key", "id", "--ordering", "seen"]])
def test_overwriting_partitions_keeps_the_others(lakekit, table, key):
    mode = ["--mode", "overwrite-partitions"]
    first = "id,seen,a,b\n1,5,x,1\n2,5,x,2\n3,5,y,1\n4,5,y,2\n5,5,,1\n"
    table.load("write", first, "--partition-by", "a,b", *key, *mode)
    table.load("write", 'id,seen,a,b\n1,1,x,1\n7,1,y,2\n8,1,"",1\n', *mode)
    table.load("write", "id,seen,a,b\n", *mode)
    assert table.lines() == ["1,1,x,1", "2,5,x,2", "3,5,y,1", "7,1,y,2", "8,1,,1"]
    assert sorted(row["id"] for row in read_by_deltalake(table.path)) == [1, 2, 3, 7, 8]
    if key:
        assert "stored outside" in lakekit.refusal(*table.given("write", "id,seen,a,b\n2,9,z,1\n", *mode))
    assert "one commit" in lakekit.refusal(*table.given("write", first, *mode, "--commit-every", 2), code=2)


def test_overwriting_partitions_needs_some(lakekit, table):
    table.load("write", "id\n1\n")
    assert "no partitions" in lakekit.refusal(*table.given("write", "id\n2\n", "--mode", "overwrite-partitions"))


def test_a_fraction_for_a_long_names_the_remedy_which_works(lakekit, table, tmp_path):
    table.load("write", "id,x,p\n1,10,1\n2,,2\n3,30,2\n", "--partition-by", "p")
    (tmp_path / "in.jsonl").write_text('{"id": 4, "x": 10.5}\n')
    pq.write_table(pa.table({"id": [4], "x": [10.5]}), tmp_path / "in.parquet")
    table.input.write_text("id,x,p\n4,10.5,1\n")
    for name in ("in.csv", "in.jsonl", "in.parquet"):
        assert "alter --change-column" in lakekit.refusal("write", table.path, tmp_path / name)
    lakekit.run("alter", table.path, "--change-column", "x double", "--change-column", "p string")
    lakekit.run("write", table.path, table.input)
    found = sorted((row["id"], row["x"], row["p"]) for row in read_by_deltalake(table.path))
    assert found == [(1, 10.0, "1"), (2, None, "2"), (3, 30.0, "2"), (4, 10.5, "1")]
    assert lakekit.rows("scan", table.path, "--version", 0, "--where", "id = 1") == [{"id": 1, "x": 10, "p": 1}]


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("big double", "lose digits"),
        ("big int", "does not fit"),
        ("id long", "several rows have"),
        ("small string", "constraint"),
        ("nope int", "nope"),
        ("big array<long>", "cannot be converted"),
    ],
)
def test_a_type_that_would_lose_something_is_refused(lakekit, table, column, words):
    schema = ["--schema", "id string, big long, small int", "--key", "id"]
    table.load("write", f"id,big,small\n7,{2**53 + 1},1\n07,1,1\n", *schema)
    lakekit.run("alter", table.path, "--add-constraint", "positive=small > 0")
    before = table.files()
    assert words in lakekit.refusal("alter", table.path, "--change-column", column)
    assert table.files() == before


def test_type_widening_rewrites_no_file(lakekit, table, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"n": 1, "s": {"f": 0.5}, "m": {"k": [2]}}\n')
    schema = "n int, s struct<f: float>, m map<string, array<short>>"
    widening = ["--property", "delta.enableTypeWidening=true"]
    lakekit.run("write", table.path, tmp_path / "in.jsonl", "--schema", schema, *widening)
    files = lakekit.rows("files", table.path)
    changes = ["n decimal(12,2)", "s.f double", "m map<string, array<long>>"]
    lakekit.run("alter", table.path, *(f"--change-column={change}" for change in changes))
    assert lakekit.rows("files", table.path) == files
    assert lakekit.rows("scan", table.path, "--where", "n = 1") == [{"n": "1.00", "s": {"f": 0.5}, "m": {"k": [2]}}]
    actions = map(json.loads, (table.path / "_delta_log" / f"{1:020}.json").read_text().splitlines())
    [fields] = [json.loads(action["metaData"]["schemaString"])["fields"] for action in actions if "metaData" in action]
    recorded = {"fromType": "short", "toType": "long", "fieldPath": "value.element"}
    assert fields[2]["metadata"]["delta.typeChanges"] == [recorded]
    lakekit.run("alter", table.path, "--change-column", "n string")
    assert lakekit.rows("files", table.path) != files
    assert lakekit.rows("scan", table.path, "--columns", "n") == [{"n": "1.00"}]
