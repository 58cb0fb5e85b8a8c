"""Other writers' statistics rule rows out only as far as they are trusted, and never cause a row to be deleted."""

import datetime as dt
import json
import struct
from decimal import Decimal

import logs
import pytest
from harness import peer

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

ONE_NULL_FOR_NONE = (b"\x36\x02\x28", b"\x36\x00\x28")  # `null_count`, and the header of `max_value`


def forge(folder, columns, writer, *lies):
    """A file whose footer names `writer`, and has the second of each pair of bytes for the first."""
    folder.mkdir(exist_ok=True)
    path = folder / "a.parquet"
    pq.write_table(pa.table(columns), path, store_schema=False)
    real = pq.read_metadata(path).created_by.encode()
    data = path.read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = data[start:-8]
    for true, false in [(bytes([len(real)]) + real, bytes([len(writer)]) + writer.encode()), *lies]:
        assert true in footer
        footer = footer.replace(true, false)
    path.write_bytes(data[:start] + footer + len(footer).to_bytes(4, "little") + b"PAR1")
    return path


def count(lakekit, path, where="true"):
    counted = int(lakekit.run("scan", path, "--where", where, "--count").stdout)
    assert len(lakekit.rows("scan", path, "--where", where)) == counted
    return counted


def with_unmarked(table, statistics):
    """As an earlier lakekit converted: the footer's claims, without their origin."""
    logs.edit(table, "add", lambda add: add | {"stats": json.dumps(statistics)})


TEXT = ({"c": ["apple", "zebra"]}, "c = 'zebra'", (b"zebra", b"mango"))
NULLS = ({"c": ["apple", None]}, "c is null", ONE_NULL_FOR_NONE)
DECIMAL = (
    {"c": pa.array([Decimal(1), Decimal(0x123456)], pa.decimal128(8, 0))},
    "c > 9999",
    (b"\x12\x34\x56", b"\0\0\5"),
)
UNSIGNED = ({"c": pa.array([1, 0x7654321], pa.uint32())}, "c > 9999", (b"\x21\x43\x65\x07", b"\5\0\0\0"))


@pytest.mark.parametrize(
    ("case", "faulty", "sound"),
    [
        (NULLS, "parquet-cpp-arrow version 4.0.1", "parquet-cpp-arrow version 11.0.0"),
        (NULLS, "parquet-cpp version 1.5.1-SNAPSHOT", "parquet-mr version 1.8.1 (build 4aba4da)"),
        (TEXT, "parquet-cpp-arrow version 10.0.1", "parquet-cpp-arrow version 12.0.0"),
        (TEXT, "parquet-mr version 1.6.0", "parquet-mr version 1.10.1 (build a89df8f)"),
        (TEXT, "parquet-mr", "DuckDB"),
        (DECIMAL, "parquet-cpp version 1.5.1-SNAPSHOT", "parquet-cpp-arrow version 4.0.0"),
        (DECIMAL, "parquet-rs version 13.0.0", "parquet-rs version 54.1.0"),
        (DECIMAL, "ClickHouse version 24.10.1", "ClickHouse version 25.10.1"),
        (UNSIGNED, "Polars", "parquet-cpp-arrow version 20.0.0"),
    ],
)
def test_a_footer_is_believed_unless_its_writer_is_known_to_be_wrong(lakekit, tmp_path, case, faulty, sound):
    columns, where, lie = case
    assert count(lakekit, forge(tmp_path / "sound", columns, sound, lie), where) == 0
    assert count(lakekit, forge(tmp_path / "t", columns, faulty, lie), where) == 1
    lakekit.run("convert", tmp_path / "t")
    assert count(lakekit, tmp_path / "t", where) == 1


@pytest.mark.parametrize("table_type", ["cow", "mor"])
@pytest.mark.parametrize("edit", ["delete", "update", "replace"])
def test_no_row_is_changed_on_another_writer_s_word(lakekit, tmp_path, edit, table_type):
    table = tmp_path / "t"
    forge(table, {"x": [1, 123456789]}, "a new writer", (struct.pack("<q", 123456789), struct.pack("<q", 2)))
    lakekit.run("convert", table, "--property", f"lakekit.tableType={table_type}")
    if edit == "replace":
        lakekit.run("write", table, "-", "--input-format", "csv", "--replace-where", "x < 5", stdin="x\n3\n")
    else:
        lakekit.run(edit, table, "--where", "x < 5", *(["--set", "x = 3"] if edit == "update" else []))
    assert sorted(row["x"] for row in lakekit.rows("scan", table)) == [3, 123456789][edit == "delete" :]


def test_a_false_row_count_takes_no_file_away(lakekit, tmp_path):
    forge(tmp_path / "t", {"x": [1, 2, 3]}, "a new writer")
    lakekit.run("convert", tmp_path / "t")
    with_unmarked(tmp_path / "t", {"numRecords": 1})
    lakekit.run("delete", tmp_path / "t", "--where", "x = 1")
    assert lakekit.rows("scan", tmp_path / "t") == [{"x": 2}, {"x": 3}]


def test_without_a_nan_count_a_converted_file_has_no_maximum(lakekit, tmp_path):
    forge(tmp_path / "t", {"x": [1.0, 2.0, float("nan")]}, "a new writer")
    lakekit.run("convert", tmp_path / "t")
    statistics = json.loads(logs.actions(tmp_path / "t", "add")[0]["stats"])
    assert (statistics["minValues"], statistics["maxValues"]) == ({"x": 1.0}, {})
    assert count(lakekit, tmp_path / "t", "x > 5") == 1


@pytest.mark.parametrize("indexed", [False, True])
def test_what_an_earlier_convert_borrowed_is_set_aside(lakekit, tmp_path, indexed):
    table = tmp_path / "t"
    columns = {"c": ["apple", None], "x": [1.0, float("nan")], "i": [1, 2]}
    forge(table, columns, "parquet-cpp-arrow version 4.0.1", ONE_NULL_FOR_NONE)
    lakekit.run("convert", table)
    bounds = {"c": "apple", "x": 1.0, "i": 1}
    claims = {"minValues": bounds, "maxValues": bounds | {"i": 2}, "nullCount": {"c": 0, "x": 0, "i": 0}}
    with_unmarked(table, {"numRecords": 2, "nanAboveMax": False} | claims)
    if indexed:
        lakekit.run("checkpoint", table)
        lakekit.run("index", table)
    assert [count(lakekit, table, where) for where in ("c is null", "x > 5", "c >= 'a'", "x < 5")] == [1, 1, 1, 1]
    assert lakekit.rows("scan", table, "--where", "i > 2", "--explain")[0]["files_read"] == 0
    lakekit.run("delete", table, "--where", "c >= 'a' and x < 5")
    assert lakekit.rows("scan", table) == [{"c": None, "x": "NaN", "i": 2}]


def test_our_own_statistics_delete_a_file_unread(lakekit, tmp_path):
    lakekit.run("write", tmp_path / "t", "-", "--input-format", "csv", stdin="x\n1\n2\n")
    next((tmp_path / "t").glob("*.parquet")).write_bytes(b"damaged")
    lakekit.run("delete", tmp_path / "t", "--where", "x < 5")
    assert count(lakekit, tmp_path / "t") == 0


@pytest.mark.parametrize("honest", [True, False])
def test_retention_reads_another_writer_s_file_before_it_drops_it(lakekit, tmp_path, honest):
    old, new = dt.date(2001, 1, 1), dt.date(2002, 1, 1) if honest else dt.date(2999, 1, 1)
    days = [struct.pack("<i", (day - dt.date(1970, 1, 1)).days) for day in (new, dt.date(2002, 1, 1))]
    forge(tmp_path / "t", {"day": [old, new]}, "a new writer", days)
    policy = ["lakekit.upkeep.maxAge=30d", "lakekit.upkeep.ageColumn=day"]
    lakekit.run("convert", tmp_path / "t", *(word for setting in policy for word in ("--property", setting)))
    lakekit.run("upkeep", tmp_path / "t")
    assert count(lakekit, tmp_path / "t") == (0 if honest else 2)
