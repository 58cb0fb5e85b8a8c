"""Reading the files of DuckDB, Polars and pyarrow, using their indexes, and having them ignore our seals."""

import datetime
from decimal import Decimal

import pytest
from harness import peer

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")
duckdb = peer("duckdb")
polars = peer("polars")

ROWS = 30_000


@pytest.fixture(scope="module")
def table():
    ids = range(ROWS)
    return pa.table(
        {
            "id": list(ids),
            "even": [i * 7919 % ROWS * 2 for i in ids],
            "price": pa.array([Decimal(i % 500 * 2 - 500) / 100 for i in ids], pa.decimal128(22, 2)),
            "kind": [None if i % 11 == 0 else f"kind {i % 40 * 2}" for i in ids],
            "text": [f"é{i}" * (i % 9) for i in ids],
            "real": [i / 8 if i % 5 else None for i in ids],
            "items": [None if i % 7 == 0 else [{"n": k, "ok": k % 2 == 0} for k in range(i % 4)] for i in ids],
        }
    )


def write_with_duckdb(table, path, version):
    duckdb.from_arrow(table).query("t", f"COPY t TO '{path}' (PARQUET_VERSION {version}, ROW_GROUP_SIZE 10240)")


WRITERS = {
    "duckdb-v1": lambda table, path: write_with_duckdb(table, path, "v1"),
    "duckdb-v2": lambda table, path: write_with_duckdb(table, path, "v2"),
    "polars": lambda table, path: polars.from_arrow(table).write_parquet(
        path, compression="lz4", row_group_size=10_000, data_page_size=4000
    ),
    "pyarrow": lambda table, path: pq.write_table(
        table, path, row_group_size=10_000, data_page_size=4000, write_page_index=True, write_page_checksum=True
    ),
}

FILTERS = ["true", "id BETWEEN 12345 AND 12400", "even % 1000 = 2", "kind = 'kind 10' AND real IS NULL", "price < -4.9"]


@pytest.mark.parametrize("writer", WRITERS)
def test_filtered_rows_agree_with_duckdb(lakekit, tmp_path, table, writer):
    path, out = tmp_path / "in.parquet", tmp_path / "out.parquet"
    WRITERS[writer](table, path)
    for threads, where in enumerate(FILTERS):
        lakekit.run("scan", path, "--where", where, "--threads", 2 - threads % 2, "--output", out)
        expected = duckdb.from_arrow(table).filter(where).to_arrow_table()
        assert expected.num_rows > 0
        assert pq.read_table(out).cast(table.schema).equals(expected.cast(table.schema)), where


def explain(lakekit, path, where):
    return lakekit.rows("scan", path, "--where", where, "--explain")[0]


def test_the_page_index_of_pyarrow_is_used(lakekit, tmp_path, table):
    path = tmp_path / "in.parquet"
    WRITERS["pyarrow"](table, path)
    counts = explain(lakekit, path, "id = 15000")
    assert (counts["rows"], counts["row_groups_read"]) == (1, 1)
    assert counts["rows_skipped_by_page_index"] > 7000


def test_the_bloom_filters_of_duckdb_are_used(lakekit, tmp_path, table):
    path = tmp_path / "in.parquet"
    WRITERS["duckdb-v1"](table, path)
    assert explain(lakekit, path, "kind = 'kind 7'")["row_groups_skipped_by_bloom"] == 3
    assert explain(lakekit, path, "kind = 'kind 8'")["row_groups_skipped_by_bloom"] == 0


def test_the_bloom_filters_of_pyarrow_are_used(lakekit, tmp_path, table):
    path = tmp_path / "in.parquet"
    options = {name: {"ndv": ROWS, "fpp": 0.001} for name in ("even", "price")}
    pq.write_table(table, path, bloom_filter_options=options)
    for absent, present in [("even = 101", "even = 100"), ("price = -1.01", "price = -1.02")]:
        assert explain(lakekit, path, absent)["row_groups_skipped_by_bloom"] == 1
        assert explain(lakekit, path, present)["rows"] > 0


@pytest.mark.parametrize("page_version", [1, 2])
def test_peers_ignore_the_seals(lakekit, tmp_path, table, page_version):
    source, path = tmp_path / "in.parquet", tmp_path / "sealed.parquet"
    pq.write_table(table, source)
    lakekit.run("rewrite", source, path, "--page-rows", 500, "--page-version", page_version, "--bloom-filter", "even")
    assert lakekit.rows("inspect", path, "--show", "file")[0]["sealed"]
    for read in (
        pq.read_table(path),
        polars.read_parquet(path).to_arrow(),
        duckdb.read_parquet(str(path)).to_arrow_table(),
    ):
        assert read.cast(table.schema).equals(table)

    pq.write_table(pq.read_table(path), source)
    assert not lakekit.rows("inspect", source, "--show", "file")[0]["sealed"]


def test_int96_outside_the_nanosecond_range(lakekit, tmp_path):
    path = tmp_path / "in.parquet"
    times = [datetime.datetime(9999, 12, 31, 23, 59, 59, 999999), datetime.datetime(1, 1, 2)]
    pq.write_table(pa.table({"t": times}), path, use_deprecated_int96_timestamps=True)
    assert lakekit.rows("scan", path) == [{"t": "9999-12-31T23:59:59.999999Z"}, {"t": "0001-01-02T00:00:00.000000Z"}]


def test_inspect_agrees_with_the_footer(lakekit, tmp_path, table):
    path = tmp_path / "in.parquet"
    WRITERS["pyarrow"](table, path)
    footer = pq.read_metadata(path)
    chunks = lakekit.rows("inspect", path)
    pages = lakekit.rows("inspect", path, "--show", "pages")
    assert len(chunks) == footer.num_row_groups * footer.num_columns
    for number, chunk in enumerate(chunks):
        theirs = footer.row_group(chunk["row_group"]).column(number % footer.num_columns)
        assert chunk["column"] == theirs.path_in_schema
        assert chunk["stored_bytes"] == theirs.total_compressed_size
        assert set(chunk["encodings"].split()) == set(theirs.encodings)
        own = [page for page in pages if (page["row_group"], page["column"]) == (chunk["row_group"], chunk["column"])]
        assert len(own) == chunk["pages"]
        assert sum(page["values"] for page in own if page["type"] != "dictionary") == theirs.num_values
    assert (chunks[0]["min"], chunks[0]["max"]) == ("0", "9999")


def test_inspect_shows_the_stored_schema_and_the_sorting(lakekit, tmp_path):
    path = tmp_path / "in.parquet"
    fields = [pa.field("at", pa.timestamp("ms"), False, {"PARQUET:field_id": "7"}), ("tags", pa.list_(pa.uint8()))]
    table = pa.table({"at": [2, 1], "tags": [[1], None]}, pa.schema(fields))
    pq.write_table(table, path, sorting_columns=[pq.SortingColumn(0, descending=True)], data_page_version="2.0")
    stored = pq.read_metadata(path).schema
    leaves = [field for field in lakekit.rows("inspect", path, "--show", "schema") if field["column"] is not None]
    assert [(leaf["field"], leaf["physical"], leaf["max_definition"], leaf["max_repetition"]) for leaf in leaves] == [
        (column.path, column.physical_type, column.max_definition_level, column.max_repetition_level)
        for column in stored
    ]
    assert [(leaf["logical"], leaf["converted"], leaf["field_id"]) for leaf in leaves] == [
        ("TIMESTAMP(isAdjustedToUTC=false, unit=MILLIS)", "TIMESTAMP_MILLIS", 7),
        ("INTEGER(bitWidth=8, isSigned=false)", "UINT_8", None),
    ]
    assert lakekit.rows("inspect", path, "--show", "row-groups")[0]["sorting_columns"] == "at DESC NULLS LAST"
    assert lakekit.rows("inspect", path, "--show", "pages")[-1]["rows"] == 2


def test_files_shows_the_bounds_of_a_file_and_of_a_table(lakekit, tmp_path):
    path = tmp_path / "in.parquet"
    pq.write_table(pa.table({"n": [3, None, -1], "s": [{"t": "b"}, {"t": "a"}, {"t": "c"}]}), path)
    lakekit.run("write", tmp_path / "t", path, "--property", "delta.columnMapping.mode=name")
    for source in (path, tmp_path / "t"):
        bounds = [list(row.values())[1:] for row in lakekit.rows("files", source, "--bounds")]
        assert bounds == [["n", "-1", "3", 1], ["s.t", "a", "c", 0]]


def test_inspect_refuses_what_it_does_not_know(lakekit, tmp_path):
    (tmp_path / "notes.txt").write_text("neither Parquet nor an index")
    assert "not a Parquet file" in lakekit.refusal("inspect", tmp_path / "notes.txt")
    assert "is a folder" in lakekit.refusal("inspect", tmp_path)
