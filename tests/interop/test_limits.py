"""Odd shapes of data under tight limits of memory, stack and descriptors."""

import os
import random
import resource
import subprocess

import pytest
from harness import PATIENCE_SECONDS, peer

pa, pq = peer("pyarrow"), peer("pyarrow.parquet")

# A sanitizer takes stack and address space of its own.
needs_plain_build = pytest.mark.skipif("san" in os.environ.get("LAKEKIT_BUILD", ""), reason="the build is sanitized")


def run_within(lakekit, kind, amount, *args, code=0):
    done = subprocess.run(
        [*lakekit.argv, *map(str, args)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(kind, (amount, amount)),
        timeout=PATIENCE_SECONDS,
    )
    assert done.returncode == code, done.stderr


@needs_plain_build
@pytest.mark.parametrize("output", ["csv", "jsonl", "table", "parquet"])
def test_one_long_value_in_many_rows_is_printed_in_parts(lakekit, tmp_path, output):
    entries = ["y" * 50_000, *map(str, range(3000))]
    column = pa.DictionaryArray.from_arrays([row if row % 2 else 0 for row in range(3000)], entries)
    pq.write_table(pa.table({"s": column}), tmp_path / "a.parquet")
    scan = ["scan", tmp_path / "a.parquet", "--format", output, "--memory-limit", "16MiB", "--threads", 1]
    run_within(lakekit, resource.RLIMIT_DATA, 28 << 20, *scan)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("shape", ["strings", "prefixed", "lists"])
def test_batches_shrink_when_rows_turn_out_long(lakekit, tmp_path, shape, threads):
    rng = random.Random(1)
    if shape == "lists":
        values = [[1]] * 30_000 + [[number] * 20_000 for number in range(150)] + [None] * 100
    else:
        values = ["a"] * 30_000 + ["b" * 120_000 + rng.randbytes(4).hex() for _ in range(200)] + [None] * 100
    encoding = {"v": "DELTA_BYTE_ARRAY"} if shape == "prefixed" else None
    table = pa.table({"n": range(len(values)), "v": values})
    pq.write_table(table, tmp_path / "a.parquet", write_batch_size=1, use_dictionary=False, column_encoding=encoding)
    flags = ["--memory-limit", "20MiB", "--threads", threads, "--output", tmp_path / "b.parquet"]
    lakekit.run("scan", tmp_path / "a.parquet", "--where", "n % 7 <> 0", *flags, refereed=False)
    assert pq.read_table(tmp_path / "b.parquet").equals(table.filter([n % 7 != 0 for n in range(len(values))]))


def test_changes_pairs_off_more_equal_rows_than_memory_holds(lakekit, tmp_path):
    pq.write_table(pa.table({"n": [0, 1] * 300_000 + [2]}), tmp_path / "a.parquet")
    lakekit.run("write", tmp_path / "t", tmp_path / "a.parquet", refereed=False)
    lakekit.run("delete", tmp_path / "t", "--where", "n = 2", refereed=False)
    (change,) = lakekit.rows("changes", tmp_path / "t", "--from", 1, "--memory-limit", "8MiB")
    assert (change["n"], change["_change_type"]) == (2, "delete")


def test_a_change_feed_needs_few_more_descriptors(lakekit, tmp_path):
    (tmp_path / "a.csv").write_text("id,p\n" + "".join(f"{row},{row % 50}\n" for row in range(500)))
    flags = ["--partition-by", "p", "--key", "id", "--property", "delta.enableChangeDataFeed=true"]
    for _ in range(2):
        run_within(lakekit, resource.RLIMIT_NOFILE, 30, "write", tmp_path / "t", tmp_path / "a.csv", *flags)
    assert len(lakekit.rows("changes", tmp_path / "t", "--from", 1)) == 1000


@needs_plain_build
@pytest.mark.parametrize(
    "step", ["({})", "NOT ({})", "coalesce(false AND a = 0, {})", "CASE WHEN {} THEN true END", "{} OR a < 0"]
)
def test_expressions_at_the_limit_of_depth_fit_a_small_stack(lakekit, tmp_path, step):
    lakekit.run("write", tmp_path / "t", "-", stdin="a\n1\n2\n")
    where = "a = 1"
    for _ in range(95 if step.startswith("NOT") else 190):
        where = step.format(where)
    for command in (["scan", "--format", "null"], ["update", "--set", "a = a"]):
        run_within(
            lakekit, resource.RLIMIT_STACK, 256 << 10, command[0], tmp_path / "t", "--where", where, *command[1:]
        )


def test_a_mapped_file_reads_the_same(lakekit, tmp_path):
    rng = random.Random(1)
    table = pa.table({"s": [rng.randbytes(20).hex() for _ in range(20_000)], "n": range(20_000)})
    for compression in ("none", "snappy", "zstd"):
        pq.write_table(table, tmp_path / "a.parquet", compression=compression, data_page_size=50_000)
        assert lakekit.rows("scan", tmp_path / "a.parquet", "--map") == table.to_pylist()
    assert "local files" in lakekit.refusal("scan", "-", "--map", code=2)


def test_a_mapped_file_that_shrinks_gives_one_line(lakekit, tmp_path):
    pq.write_table(pa.table({"n": range(500_000)}), tmp_path / "a.parquet", compression="none", row_group_size=20_000)
    scan = [*lakekit.argv, "scan", tmp_path / "a.parquet", "--map", "--format", "csv", "--threads", "1"]
    with subprocess.Popen(scan, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)  # it now waits for the pipe
        os.truncate(tmp_path / "a.parquet", 0)
        _, said = process.communicate(timeout=PATIENCE_SECONDS)
    assert process.returncode == 1 and said.count(b"\n") == 1 and b"without --map" in said
