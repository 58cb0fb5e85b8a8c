"""Real Hudi tables become Delta tables. They are not part of lakekit, and are looked for beside the checkout."""

import re
import zipfile

import pytest
from harness import ROOT, missing, peer

deltalake = peer("deltalake")
pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

ARCHIVES = sorted((ROOT.parent / "shared" / "conformance" / "hudi").glob("*.zip"))
if not ARCHIVES:
    missing("the conformance corpus")


def rows_of(lakekit, table, copy):
    """Sorted, and without Hudi's own columns. A timestamp compares equal in any unit."""
    lakekit.run("scan", table, "--output", copy)
    rows = pq.read_table(copy)
    return sorted(rows.select([name for name in rows.column_names if "_hoodie_" not in name]).to_pylist(), key=str)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.stem)
def test_the_table_has_the_same_rows_and_upserts_carry_on(lakekit, tmp_path, archive):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path / "hudi")
    hudi = min((found.parent for found in tmp_path.rglob(".hoodie")), key=lambda path: len(path.parts))
    copy = tmp_path / "rows.parquet"
    before, rows = contents(hudi), rows_of(lakekit, hudi, copy)

    table = tmp_path / "delta"
    done = lakekit.rows("convert", hudi, "--output", table)[0]
    assert contents(hudi) == before
    assert done["rows"] == len(rows)
    assert done["rows_rewritten"] == 0 or "mor-" in archive.stem or "v9_timebasedkeygen" in archive.stem
    assert rows_of(lakekit, table, copy) == rows
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table))
    assert pa.table(query.execute("select * from t")).num_rows == len(rows)

    remarks = lakekit.run("convert", hudi).stderr
    assert contents(hudi).items() >= before.items()
    lakekit.run("upsert", hudi, copy)
    repeats = sum(map(int, re.findall(r"(\d+) rows repeat", remarks)))
    after = rows_of(lakekit, hudi, copy)
    assert len(after) == len(rows) - repeats and all(row in rows for row in after)
