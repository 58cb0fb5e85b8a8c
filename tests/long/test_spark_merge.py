"""Random merges beside Apache Spark, which also reads what changing a column's type leaves."""

import pytest
from random_merges import FEED, Ours, bag, pq, random_merges
from spark_session import Spark


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with Spark(tmp_path_factory.mktemp("spark")) as session:
        yield session


def latest_version(spark, table):
    return spark.sql(f"DESCRIBE HISTORY {table} LIMIT 1")[0]["version"]


@pytest.mark.parametrize(("seed", "flags"), [(100, []), (101, ["--table-type", "mor", "--partition-by", "zone"])])
def test_short_random_merges_give_the_rows_and_feed_of_spark(lakekit, spark, tmp_path, seed, flags):
    rows, merges = random_merges(seed, 6)
    ours, theirs = Ours(lakekit, tmp_path, rows, *flags), f"delta.`{tmp_path / 'theirs'}`"
    spark.sql(
        f"CREATE TABLE {theirs} USING delta TBLPROPERTIES ({FEED} = true) AS SELECT * FROM parquet.`{ours.input}`"
    )
    for turn, (given, on, clauses) in enumerate(merges):
        source, before = tmp_path / f"{turn}.parquet", latest_version(spark, theirs)
        pq.write_table(given, source)
        statement = f"MERGE INTO {theirs} t USING parquet.`{source}` s ON {on} WHEN {' WHEN '.join(map(str, clauses))}"
        spark.sql(statement)
        committed = latest_version(spark, theirs) > before
        feed = spark.sql(f"SELECT * FROM table_changes('{theirs}', {before + 1})") if committed else []
        assert ours.merge(given, on, clauses) == bag(feed, "_change_type"), statement
    assert (
        ours.rows() == bag(spark.sql(f"SELECT * FROM {theirs}")) == bag(spark.sql(f"SELECT * FROM delta.`{ours.path}`"))
    )


def test_short_spark_reads_widened_and_rewritten_columns(lakekit, spark, tmp_path):
    table, rows = tmp_path / "t", tmp_path / "in.jsonl"
    rows.write_text('{"n": 1, "l": [2], "big": 3}\n')
    lakekit.run("write", table, rows, "--schema", "n int, l array<short>, big long")
    lakekit.run("alter", table, "--change-column", "big string")
    widen = ["--change-column", "n double", "--change-column", "l array<long>"]
    lakekit.run("alter", table, "--property", "delta.enableTypeWidening=true", *widen)
    assert repr(spark.sql(f"SELECT * FROM delta.`{table}`")) == repr([{"n": 1.0, "l": [2], "big": "3"}])
