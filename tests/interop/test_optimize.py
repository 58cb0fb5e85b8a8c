"""Tables that lakekit has optimized, and files that it has written, as other engines see them."""

import random

import pytest
from harness import peer

pa, pq, deltalake, duckdb, polars = map(peer, ["pyarrow", "pyarrow.parquet", "deltalake", "duckdb", "polars"])


def points(first, count):
    rng = random.Random(first)
    ids = range(first, first + count)
    return pa.table(
        {
            "id": ids,
            "day": [rng.choice(["a/b", "c d", None]) for _ in ids],
            "x": [rng.random() ** 6 for _ in ids],
            "url": [rng.choice([None, *[f"/api/v1/items/{rng.randrange(10**6):06}"] * 9]) for _ in ids],
            "tags": [[str(i)] * (i % 3) for i in ids],
        }
    )


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


@pytest.mark.parametrize("flags", [[], ["--zorder", "x,url", "--target-size", "12KiB"]])
def test_deltalake_reads_appends_to_and_vacuums_an_optimized_table(lakekit, tmp_path, flags):
    parts = [points(first, 1500) for first in range(0, 7500, 1500)]
    for part in parts[:4]:
        deltalake.write_deltalake(tmp_path, part, mode="append", partition_by=["day"])
    [done] = lakekit.rows("optimize", tmp_path, *flags)
    assert (done["version"], done["files_removed"], done["rows"]) == (4, 12, 6000)
    assert done["files_added"] > 6 if flags else done["files_added"] == 3
    lakekit.run("index", tmp_path)

    table = deltalake.DeltaTable(tmp_path)
    assert next(iter(table.history(1)))["operation"] == "OPTIMIZE"
    table.create_checkpoint()
    assert lakekit.rows("optimize", tmp_path, *flags)[0]["files_removed"] == 0
    deltalake.write_deltalake(tmp_path, parts[4], mode="append")
    table = deltalake.DeltaTable(tmp_path)
    assert len(table.vacuum(retention_hours=0, enforce_retention_duration=False, dry_run=False)) == 12

    wanted = pa.concat_tables(parts).to_pylist()
    assert by_id(table.to_pyarrow_table(engine="datafusion").to_pylist()) == wanted
    assert by_id(lakekit.rows("scan", tmp_path)) == wanted
    some = table.to_pyarrow_table(filters=[("x", ">", 0.5), ("url", "<", "/api/v1/items/2")]).to_pylist()
    assert by_id(some) == [row for row in wanted if row["x"] > 0.5 and row["url"] and row["url"] < "/api/v1/items/2"]


def test_compaction_yields_no_changes(lakekit, tmp_path):
    for first in (0, 10):
        deltalake.write_deltalake(tmp_path, points(first, 10), mode="append")
    assert lakekit.rows("optimize", tmp_path)[0]["version"] == 2
    assert lakekit.rows("changes", tmp_path, "--from", 2) == []


def test_wrong_requests_get_one_line(lakekit, tmp_path):
    assert "missing" in lakekit.refusal("optimize", tmp_path / "missing")
    deltalake.write_deltalake(tmp_path, points(0, 10))
    assert "no order" in lakekit.refusal("optimize", tmp_path, "--zorder", "tags")
    assert "1KiB or more" in lakekit.refusal("optimize", tmp_path, "--target-size", "0", code=2)


def test_every_engine_reads_a_chunk_that_changes_its_encoding(lakekit, tmp_path):
    rng = random.Random(1)
    numbers = [rng.randrange(4) << 40 if row < 4000 else row for row in range(30000)]
    rows = pa.table(
        {
            "number": numbers,
            "text": [str(number) for number in numbers],
            "noise": [rng.randrange(-(2**63), 2**63) for _ in numbers],
            "skewed": [min(int(rng.expovariate(0.3)), 20) / 7 for _ in numbers],
        }
    )
    source, ours = tmp_path / "source.parquet", tmp_path / "ours.parquet"
    pq.write_table(rows, source)
    lakekit.run("rewrite", source, ours, "--page-rows", 2000, "--row-group-size", "1MB")
    assert {"RLE_DICTIONARY", "DELTA_BINARY_PACKED"} <= set(pq.read_metadata(ours).row_group(0).column(0).encodings)
    wanted = rows.to_pydict()
    assert pq.read_table(ours).to_pydict() == wanted
    assert polars.read_parquet(ours).to_dict(as_series=False) == wanted
    assert duckdb.sql(f"FROM '{ours}'").fetchall() == list(zip(*wanted.values(), strict=True))


def test_a_failed_rewrite_keeps_the_old_file(lakekit, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out.parquet"
    source.write_text("a\n" + "1\n" * 100_000 + "1.5\n")
    assert lakekit.rows("rewrite", source, target)[0]["rows"] == 100_001
    assert "DOUBLE" in lakekit.refusal("rewrite", source, target, "--encoding", "a=rle")
    assert pq.read_table(target)["a"][-1].as_py() == 1.5
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.parquet"]
