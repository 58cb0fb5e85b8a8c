"""Compressed text, folders, patterns and tables as inputs, as other tools write and read them."""

import gzip
import json
import subprocess

import pytest
from harness import PATIENCE_SECONDS, peer

pa = peer("pyarrow")
csv = peer("pyarrow.csv")
dataset = peer("pyarrow.dataset")
deltalake = peer("deltalake")

ROWS = [
    {"id": n, "note": f'tab\t"{n}", é', "shop": ["007", "a/b", None][n % 3], "year": 2020 + n % 2} for n in range(30)
]


def by_id(rows):
    return sorted(rows, key=lambda row: row["id"])


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_a_hive_folder_keeps_its_partition_columns(lakekit, tmp_path, form):
    folder = tmp_path / "h"
    rows = pa.Table.from_pylist(ROWS)
    dataset.write_dataset(rows, folder, format=form, partitioning=["shop", "year"], partitioning_flavor="hive")
    for paths in ([folder], [f"{folder}/*/*/*.{form}"], sorted(folder.rglob(f"*.{form}"))):
        assert by_id(lakekit.rows("scan", *paths)) == ROWS
    assert lakekit.run("scan", folder, "--where", "year = 2021 AND shop = '007'", "--count").stdout == "5\n"
    assert len(lakekit.rows("scan", folder, "--columns", "year", "--limit", "4")) == 4
    lakekit.run("write", tmp_path / "t", folder, "--partition-by", "year")
    assert by_id(deltalake.DeltaTable(tmp_path / "t").to_pyarrow_table(engine="datafusion").to_pylist()) == ROWS
    assert "versions" in lakekit.refusal("scan", folder, "--version", "1")


def test_a_table_is_an_input_without_its_deleted_rows_or_its_column_mapping(lakekit, tmp_path):
    source, more = tmp_path / "source", tmp_path / "more.csv"
    lakekit.run("write", source, "-", "--table-type", "mor", stdin="id,old\n1,a\n2,b\n")
    lakekit.run("delete", source, "--where", "id = 1")
    lakekit.run("alter", source, "--rename-column", "old=v")
    more.write_text("id,v\n3,c\n")
    wanted = [{"id": 2, "v": "b"}, {"id": 3, "v": "c"}]
    assert lakekit.rows("scan", source, more) == wanted
    lakekit.run("upsert", tmp_path / "t", source, "--key", "id")
    lakekit.run("write", tmp_path / "t", more)
    assert by_id(deltalake.DeltaTable(tmp_path / "t").to_pyarrow_table(engine="datafusion").to_pylist()) == wanted
    lakekit.run("rewrite", source, tmp_path / "copy.parquet", "--type", "id string")
    assert lakekit.rows("scan", tmp_path / "copy.parquet") == [{"id": "2", "v": "b"}]


@pytest.mark.parametrize("ending", ["csv.gz", "tsv", "tsv.zst", "jsonl.gz", "jsonl.zst"])
def test_compressed_text_goes_both_ways(lakekit, tmp_path, ending):
    given, written = tmp_path / f"in.jsonl.{'zst' if 'zst' in ending else 'gz'}", tmp_path / f"out.{ending}"
    with pa.output_stream(given, compression="detect") as stream:
        stream.write("".join(json.dumps(row) + "\n" for row in ROWS).encode())
    lakekit.run("scan", given, "--output", written)
    assert lakekit.rows("scan", written) == ROWS
    with pa.input_stream(written, compression="detect") as stream:
        if "jsonl" in ending:
            assert [json.loads(line) for line in stream.read().splitlines()] == ROWS
        else:
            parsing = csv.ParseOptions(delimiter="\t" if "tsv" in ending else ",")
            nulls = csv.ConvertOptions(strings_can_be_null=True)
            assert csv.read_csv(stream, parse_options=parsing, convert_options=nulls).to_pylist() == ROWS


def test_a_compressed_pipe_widens(lakekit, tmp_path):
    packed = gzip.compress(b"n\n" + b"1234567\n" * 140_000 + b"1.5\n")
    subprocess.run([*lakekit.argv, "write", tmp_path / "t", "-"], input=packed, check=True, timeout=PATIENCE_SECONDS)
    assert lakekit.rows("scan", tmp_path / "t", "--where", "n < 2") == [{"n": 1.5}]


@pytest.mark.parametrize(("encoding", "word"), [("shift_jis", "表示"), ("cp1251", "Привет"), ("utf-32", "é😀")])
def test_the_system_converts_a_named_encoding(lakekit, tmp_path, encoding, word):
    path = tmp_path / "in.csv"
    path.write_bytes(("name,n\n" + f"{word},1\n" * 3000).encode(encoding))
    assert (
        lakekit.rows("scan", path, "--encoding", encoding, "--memory-limit", "4MiB") == [{"name": word, "n": 1}] * 3000
    )
    assert "is not ascii" in lakekit.refusal("scan", path, "--encoding", "ascii")
    assert "no encoding 'klingon'" in lakekit.refusal("scan", path, "--encoding", "klingon", code=2)


def test_rejected_rows_are_kept_as_they_were(lakekit, tmp_path):
    path, rejects = tmp_path / "in.csv", tmp_path / "bad.csv"
    path.write_text('id,v\n1,a\nx,"b, c"\n3\n4,d\n')
    done = lakekit.run("write", tmp_path / "t", path, "--type", "id int", "--rejects", rejects)
    assert "line 3, column 'id'" in done.stderr
    assert "2 rejected rows" in done.stderr
    assert rejects.read_text() == 'x,"b, c"\n3\n'
    assert lakekit.rows("scan", tmp_path / "t") == [{"id": 1, "v": "a"}, {"id": 4, "v": "d"}]
    assert "would overwrite" in lakekit.refusal("write", tmp_path / "t", rejects, "--rejects", rejects, code=2)
    assert rejects.read_text() == 'x,"b, c"\n3\n'
