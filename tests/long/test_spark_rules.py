"""What Spark writes breaks no rule, but for those that docs/rules.md lays at its door."""

import re

import pytest
from harness import ROOT
from spark_session import Spark

EDITS = [
    "insert into $t select id, concat('é', repeat('x', 40), id), id % 2 from range(20)",
    "update $t set v = null where id = 3",
    "delete from $t where id in (4, 5)",
    "optimize $t",
]
VALUES = """select 1L id, -128Y tiny, float('NaN') single, -0.0D real, 9999999999999999999999999999.9999999999 wide,
    repeat('🦆', 40) text, x'00ff' bytes, date '0001-01-01' day, timestamp '1969-12-31 23:59:59.999999' at,
    timestamp_ntz '2024-01-31 08:15:00.000001' local, array(1, null) list, map('k', array(1)) map,
    named_struct('a', 1.1F, 'b', cast(null as string)) point, parse_json('{"b": [1.5, null], "a": "x"}') anything,
    'a/b% c+é:=' p"""
COLUMNS = "(id long not null, v string, p int) using delta"
TABLES = {
    "types": [f"create table $t using delta partitioned by (p) as {VALUES}"],
    "feed": [
        f"""create table $t {COLUMNS} partitioned by (p) tblproperties (delta.enableChangeDataFeed = true,
        delta.checkpointInterval = 3, delta.checkpoint.writeStatsAsStruct = true, delta.columnMapping.mode = 'name')""",
        *EDITS,
    ],
    "features": [
        f"""create table $t {COLUMNS} cluster by (id) tblproperties (delta.enableDeletionVectors = true,
        delta.enableRowTracking = true, delta.enableInCommitTimestamps = true, delta.checkpointPolicy = 'v2',
        delta.enableChangeDataFeed = true, delta.checkpointInterval = 3)""",
        *EDITS,
        "restore table $t to version as of 2",
    ],
}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    with Spark(folder) as spark:
        for name, statements in TABLES.items():
            for statement in statements:
                spark.sql(statement.replace("$t", f"delta.`{folder / name}`"))
    return folder


def test_short_only_the_documented_rules_are_broken(lakekit, tables):
    found = [row for name in TABLES for row in lakekit.findings(tables / name) if row["severity"] != "advice"]
    documented = re.findall(r"^\| Spark \| `(.*?)` \|", (ROOT / "docs/rules.md").read_text(), re.MULTILINE)
    assert {row["rule"] for row in found} == set(documented), found
