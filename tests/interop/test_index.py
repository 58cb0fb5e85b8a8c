"""`lakekit index` on tables that deltalake writes and goes on writing."""

import datetime
import json
import random
import shutil

import index_reader
import pytest
from harness import ROOT, peer

pa, deltalake = map(peer, ["pyarrow", "deltalake"])


def append(table, first, count=200):
    rng = random.Random(first)
    ids = range(first, first + count)
    rows = {
        "id": ids,
        "part": [None if i % 200 == 0 else f"a b/{i % 200:03}" for i in ids],
        "at": [datetime.datetime(2024, 1, 31, tzinfo=datetime.UTC) + datetime.timedelta(i / 977) for i in ids],
        "heat": [None if i % 7 == 0 else round(rng.gauss(0, 9), 1 + i % 2) for i in ids],
        "gap": [rng.choice([1, 2, 3] * 9 + [10**12 + i]) for i in ids],
    }
    deltalake.write_deltalake(table, pa.table(rows), mode="append", partition_by=["part"])


@pytest.fixture
def table(lakekit, tmp_path):
    append(tmp_path / "table", 0)
    append(tmp_path / "table", 200, 20)
    [report] = lakekit.rows("index", tmp_path / "table")
    assert (report["version"], report["files"], report["commits"]) == (1, 220, 2)
    return tmp_path / "table"


def logged(table, kind):
    lines = [line for path in sorted(table.glob("_delta_log/*.json")) for line in path.read_text().splitlines()]
    return [action[kind] for action in map(json.loads, lines) if kind in action]


def check_against_log(table):
    version, actions, files = index_reader.read_index(*table.glob("_lakekit/*.index"))
    commits = index_reader.read_history(*table.glob("_lakekit/*.history"))
    assert version == len(commits) - 1
    assert [action["metaData"]["id"] for action in actions if "metaData" in action] == [
        logged(table, "metaData")[0]["id"]
    ]
    names = ["path", "partitionValues", "size", "modificationTime"]
    assert [[*map(file.get, names), file["stats"]] for file in files] == [
        [*map(add.get, names), json.loads(add["stats"])] for add in logged(table, "add")
    ]
    assert [(commit["timestamp"], commit["operation"], commit["parameters"]) for commit in commits] == [
        (info["timestamp"], info["operation"], info["operationParameters"]) for info in logged(table, "commitInfo")
    ]


def test_a_second_reader_finds_the_log_in_the_index(table):
    check_against_log(table)


def test_the_first_format_version_still_opens(lakekit, tmp_path):
    table = shutil.copytree(ROOT / "tests/fixtures/index", tmp_path / "table")
    check_against_log(table)
    expected = [lakekit.rows(command, table) for command in ("files", "history")]
    # Only the index can answer for a commit that is no longer readable.
    (table / "_delta_log/00000000000000000001.json").write_text("{")
    assert [lakekit.rows(command, table) for command in ("files", "history")] == expected
    shutil.rmtree(table / "_lakekit")
    assert "00000000000000000001.json" in lakekit.refusal("files", table)


def test_answers_follow_another_engine(lakekit, table):
    def check():
        expected = deltalake.DeltaTable(table)
        ids = expected.to_pyarrow_table(columns=["id"], filters=[("id", ">=", 190)])["id"].to_pylist()
        assert sorted(row["id"] for row in lakekit.rows("scan", table, "--where", "id >= 190")) == sorted(ids)
        assert [entry["operation"] for entry in lakekit.rows("history", table)] == [
            entry["operation"] for entry in expected.history()
        ]

    deltalake.DeltaTable(table).delete("id = 205")
    append(table, 400, 3)
    check()
    shutil.rmtree(table / "_delta_log")
    for first in (1000, 2000, 3000):
        append(table, first, 3)
    check()


def test_a_checkpoint_brings_the_index_up_to_date(lakekit, table):
    append(table, 400, 3)
    lakekit.run("checkpoint", table)
    assert [path.name for path in table.glob("_lakekit/*.index")] == ["00000000000000000002.index"]


def test_a_folder_that_cannot_be_written_fails_only_the_index_command(lakekit, table):
    shutil.rmtree(table / "_lakekit")
    (table / "_lakekit").write_text("a file in the folder's place")
    assert "_lakekit" in lakekit.refusal("index", table)
    lakekit.run("checkpoint", table)
    assert lakekit.run("scan", table, "--count").stdout == "220\n"
