"""Writing and clustering at full size: memory, open files, and how much a box query reads."""

import subprocess
import sys

import pytest
from harness import ROOT, missing, peer

np, pa, pq, deltalake, duckdb = map(peer, ["numpy", "pyarrow", "pyarrow.parquet", "deltalake", "duckdb"])

LIMIT_MIB = 64
# A child starts with its parent's peak memory, so a small process has to stand between.
MEASURE = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_within_limit(lakekit, *args):
    argv = [sys.executable, "-S", "-c", MEASURE, *lakekit.argv, *map(str, args), "--memory-limit", f"{LIMIT_MIB}MiB"]
    done = subprocess.run([*argv, "--threads", "2"], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) / 1024 <= 1.25 * LIMIT_MIB


@pytest.fixture(scope="module")
def large_input(tmp_path_factory):
    """Over ten times the limit, in any encoding."""
    path, rng, rows = tmp_path_factory.mktemp("large") / "input.parquet", np.random.default_rng(1), 500_000

    def batch():
        noise = pa.FixedSizeBinaryArray.from_buffers(pa.binary(112), rows, [None, pa.py_buffer(rng.bytes(112 * rows))])
        numbers = {name: rng.integers(0, top, rows) for name, top in [("p", 3000), ("x", 2**62), ("y", 2**62)]}
        return pa.table({**numbers, "noise": noise.cast(pa.binary())})

    with pq.ParquetWriter(path, batch().schema, compression="none", use_dictionary=False) as writer:
        for _ in range(11):
            writer.write_table(batch())
    assert path.stat().st_size > 10 * LIMIT_MIB * 2**20
    yield path
    path.unlink()


def digest(files, y="y"):
    query = f"SELECT count(*), sum(hash(p::BIGINT, x, {y}, noise)) FROM read_parquet(?)"
    return duckdb.connect(config={"threads": 1}).execute(query, [files]).fetchall()


def test_thousands_of_mixed_partitions_need_little_memory_and_few_descriptors(lakekit, large_input, tmp_path):
    run_within_limit(lakekit, "write", tmp_path, large_input, "--partition-by", "p", "--durability", "none")
    files = deltalake.DeltaTable(tmp_path).file_uris()
    assert len(files) == 3000
    assert digest(files) == digest([str(large_input)])


def test_zorder_sorts_a_table_ten_times_the_memory_limit(lakekit, large_input, tmp_path):
    run_within_limit(lakekit, "write", tmp_path, large_input, "--durability", "none")
    run_within_limit(lakekit, "optimize", tmp_path, "--zorder", "x,y")
    assert digest(deltalake.DeltaTable(tmp_path).file_uris()) == digest([str(large_input)])


def test_merge_takes_an_input_and_a_table_ten_times_the_memory_limit(lakekit, large_input, tmp_path):
    lakekit.run("write", tmp_path, large_input, "--durability", "none")
    clauses = [
        "MATCHED AND s.p < 1500 THEN UPDATE SET y = s.y - t.p, noise = s.noise",
        "NOT MATCHED THEN INSERT *",
        "NOT MATCHED BY SOURCE THEN DELETE",
    ]
    on = ["--on", "t.x = s.x AND s.p % 4 <> 0", "--durability", "none"]
    run_within_limit(lakekit, "merge", tmp_path, large_input, *on, *(f"--when={clause}" for clause in clauses))
    changed = "CASE WHEN p < 1500 AND p % 4 <> 0 THEN y - p ELSE y END"
    assert digest(deltalake.DeltaTable(tmp_path).file_uris()) == digest([str(large_input)], changed)


def test_questions_about_ten_times_the_memory_limit(lakekit, large_input, tmp_path):
    answer = tmp_path / "answer.parquet"
    one_group_each = ["--by", "x, noise", "--compute", "max(p) AS p, sum(y) AS y"]
    run_within_limit(lakekit, "summarize", large_input, *one_group_each, "--output", answer)
    assert digest([str(answer)]) == digest([str(large_input)])
    run_within_limit(lakekit, "scan", large_input, "--order-by", "x DESC", "--output", answer)
    assert digest([str(answer)]) == digest([str(large_input)])
    assert (np.diff(pq.read_table(answer, columns=["x"])["x"].to_numpy()) <= 0).all()


SHAPES = {
    "uniform": lambda rng, rows: (rng.integers(0, 100_000, rows), rng.integers(0, 100_000, rows)),
    "skewed": lambda rng, rows: (rng.lognormal(0, 3, rows), rng.pareto(0.7, rows)),
}


@pytest.mark.parametrize("files", [64, 90])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_small_box_reads_few_rows(lakekit, tmp_path, shape, files):
    rng, rows = np.random.default_rng(2), 2_000_000
    columns = dict(zip("xy", SHAPES[shape](rng, rows), strict=True))
    deltalake.write_deltalake(tmp_path, pa.table(columns))
    size = lakekit.rows("info", tmp_path)[0]["size_bytes"]
    lakekit.run("optimize", tmp_path, "--zorder", "x,y", "--target-size", size // files + 1)

    adds = pa.table(deltalake.DeltaTable(tmp_path).get_add_actions(flatten=True))
    assert adds.num_rows == files
    touched = np.ones((1000, files), bool)
    for name, values in columns.items():
        start = rng.uniform(0, 0.95, 1000)
        low, high = (np.quantile(values[:100_000], edge)[:, None] for edge in (start, start + 0.05))
        touched &= (adds[f"min.{name}"].to_numpy() <= high) & (adds[f"max.{name}"].to_numpy() >= low)
    share = (touched @ adds["num_records"].to_numpy()).mean() / rows
    print(f"{shape}, {files} files: {share:.2%} of the rows")
    assert share <= 0.05


def test_files_from_other_projects_keep_their_values_when_rewritten(lakekit, tmp_path):
    corpus = ROOT.parent / "shared" / "conformance" / "parquet"
    if not corpus.exists():
        missing("the conformance corpus")
    copy, rewritten = tmp_path / "copy.parquet", 0
    for source in sorted(corpus.rglob("*.parquet")):
        before = lakekit.run("scan", source, "--format", "jsonl", code=None)
        if before.returncode == 0:
            lakekit.run("scan", source, "--output", copy)
            assert lakekit.run("scan", copy, "--format", "jsonl").stdout == before.stdout, source
            assert pq.read_table(copy).num_rows == before.stdout.count("\n"), source
            rewritten += 1
    assert rewritten > 50
