"""Folders that other engines wrote become tables, and synced tables, that deltalake reads."""

import datetime as dt
from decimal import Decimal

import pytest
from harness import peer

deltalake = peer("deltalake")
duckdb = peer("duckdb")
pa = peer("pyarrow")
pl = peer("polars")
pq = peer("pyarrow.parquet")

ROWS = [
    {
        "id": number,
        "price": Decimal(number) / 100,
        "at": dt.datetime(2024, 1, 1 + number, 8, 15, 0, 456789, dt.UTC),
        "point": {"x": number, "tags": ["a", None]},
        "city": ["São Paulo", "a/b% c+", None][number % 3],
        "day": dt.date(2024, 1, 1 + number % 2),
    }
    for number in range(12)
]


def by_deltalake(table, where="true"):
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table))
    return pa.table(query.execute(f"select * from t where {where} order by id")).to_pylist()


def by_pyarrow(rows, folder):
    pq.write_to_dataset(rows, folder, partition_cols=["city", "day"], row_group_size=1)


def by_polars(rows, folder):
    pl.from_arrow(rows).write_parquet(folder, partition_by=["city", "day"])


def by_duckdb(rows, folder):
    duckdb.from_arrow(rows).write_parquet(str(folder), partition_by=["city", "day"])


@pytest.mark.parametrize("write", [by_pyarrow, by_polars, by_duckdb])
def test_a_partitioned_folder_is_converted_with_statistics_and_without_rewriting(lakekit, tmp_path, write):
    folder = tmp_path / "exports"
    write(pa.Table.from_pylist(ROWS), folder)
    before = {file: file.read_bytes() for file in folder.rglob("*.parquet")}
    assert lakekit.rows("convert", folder)[0]["rows"] == 12
    assert {file: file.read_bytes() for file in folder.rglob("*.parquet")} == before

    assert by_deltalake(folder) == ROWS
    assert by_deltalake(folder, "at >= '2024-01-12T08:15:00.456789Z' and price > 0.1") == ROWS[11:]
    assert lakekit.rows("scan", folder, "--where", "point.x = 11", "--explain")[0]["files_read"] == 1
    deltalake.write_deltalake(folder, pa.Table.from_pylist(ROWS[:2]), mode="append")
    assert lakekit.run("scan", folder, "--count").stdout == "14\n"


def test_unsigned_and_all_null_columns_keep_their_values(lakekit, tmp_path):
    pq.write_table(pa.table({"id": pa.array([200], pa.uint8()), "late": pa.nulls(1)}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"id": pa.array([255], pa.uint8()), "late": [1.5]}), tmp_path / "b.parquet")
    lakekit.run("convert", tmp_path)
    assert (
        lakekit.rows("scan", tmp_path)
        == by_deltalake(tmp_path)
        == [{"id": 200, "late": None}, {"id": 255, "late": 1.5}]
    )


def test_types_that_delta_lacks_are_named(lakekit, tmp_path):
    pq.write_table(pa.table({"at": pa.array([1500], pa.timestamp("ns", "UTC"))}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"opens": [dt.time(8)]}), tmp_path / "b.parquet")
    assert "b.parquet: column opens is time" in lakekit.refusal("convert", tmp_path)
    (tmp_path / "b.parquet").unlink()
    assert "nanoseconds" in lakekit.run("convert", tmp_path).stderr
    assert lakekit.rows("scan", tmp_path) == [{"at": "1970-01-01T00:00:00.000001Z"}]


@pytest.mark.parametrize("mode", ["append", "mirror"])
def test_a_table_that_deltalake_writes_is_shipped_and_listed(lakekit, tmp_path, mode):
    source, target = tmp_path / "source", tmp_path / "target"
    for part in (ROWS[:6], ROWS[6:]):
        deltalake.write_deltalake(source, pa.Table.from_pylist(part), mode="append", partition_by=["city"])
        deltalake.DeltaTable(source).optimize.compact()
        lakekit.run("sync", source, target, "--mode", mode)
    assert by_deltalake(target) == ROWS

    deltalake.DeltaTable(source).delete("id < 3")
    assert lakekit.run("sync", source, target, "--mode", mode, code=None).returncode == (mode == "append")
    expected = ROWS if mode == "append" else ROWS[3:]
    assert by_deltalake(target) == expected

    lakekit.run("manifest", target)
    lines = [line for file in target.rglob("manifest") for line in file.read_text().splitlines()]
    listed = [pq.ParquetFile(line.removeprefix("file:")).read()["id"].to_pylist() for line in lines]
    assert sorted(sum(listed, [])) == [row["id"] for row in expected]
