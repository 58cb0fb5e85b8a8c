"""ALP, both ways, against Rust's `parquet` crate. pyarrow reads the plain copies that each side makes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ROOT, missing, peer

np, pa, pq = map(peer, ["numpy", "pyarrow", "pyarrow.parquet"])

ROWS = 50_000


@pytest.fixture(scope="module")
def rust():
    if not shutil.which("cargo"):
        missing("cargo")
    target = Path(os.environ.get("CARGO_TARGET_DIR", BUILD / "cargo"))
    manifest = ROOT / "bench" / "rust_peer" / "Cargo.toml"
    build = ["cargo", "build", "--quiet", f"--manifest-path={manifest}", f"--target-dir={target}"]
    subprocess.run(build, check=True)
    return lambda *args: subprocess.run([target / "debug" / "rust_peer", *map(str, args)], check=True)


def reals(kind):
    random = np.random.default_rng(1)
    walk = np.round(20 + np.cumsum(random.normal(0, 0.05, ROWS)), 2).astype(kind)
    edges = np.array([-0.0, np.nan, np.inf, -np.inf, 2e9, -2e9, 8.9e18, -8.9e18, 1e-40, np.finfo(kind).max], kind)
    cuts = np.sort(random.integers(0, ROWS, ROWS + 1)).astype(np.int32)
    return pa.table(
        {
            "row": np.arange(ROWS),
            "walk": walk,
            "gaps": pa.array(walk, mask=random.random(ROWS) < 0.3),
            "nothing": pa.array(walk, mask=np.ones(ROWS, bool)),
            "constant": np.full(ROWS, 21.5, kind),
            "scales": (random.integers(-999, 999, ROWS) * 10.0 ** (np.arange(ROWS) // 2500 - 10)).astype(kind),
            "spoilt": np.where(random.random(ROWS) < 0.05, random.choice(edges, ROWS), walk),
            "edges": random.choice(edges, ROWS),
            "bits": np.frombuffer(random.bytes(ROWS * walk.itemsize), kind),
            "lists": pa.ListArray.from_arrays(cuts, walk),
        }
    )


@pytest.fixture(params=[np.float32, np.float64])
def source(request, tmp_path):
    pq.write_table(reals(request.param), tmp_path / "source.parquet")
    return tmp_path / "source.parquet"


def bits_of(table):
    """Tells -0.0 from 0.0, and one NaN from another."""

    def bits(column):
        inner = pa.int32() if "float" in str(column.type) else pa.int64()
        return column.view(pa.list_(inner) if pa.types.is_list(column.type) else inner)

    return [bits(column.combine_chunks()) for column in table.columns]


def check_alp_file(lakekit, path, source):
    pages = lakekit.rows("inspect", path, "--show", "pages")
    assert {page["encoding"] for page in pages if page["column"] not in ("row", "nothing")} == {"ALP"}
    assert [found for found in lakekit.findings(path) if found["rule"].startswith(("parquet.page", "lakekit"))] == []
    copy = path.with_name("part.parquet")
    lakekit.run("scan", path, "--where", "row % 1000 < 3 OR row > 45000", "--output", copy)
    rows = np.arange(ROWS)
    assert bits_of(pq.read_table(copy)) == bits_of(pq.read_table(source).filter((rows % 1000 < 3) | (rows > 45000)))


@pytest.mark.parametrize("layout", [[], ["--page-version", "2", "--page-rows", "1500", "--compression", "none"]])
def test_the_crate_reads_our_pages(lakekit, rust, source, tmp_path, layout):
    encodings = [word for name in pq.read_schema(source).names[1:] for word in ("--encoding", f"{name}=alp")]
    lakekit.run("rewrite", source, tmp_path / "alp.parquet", *encodings, *layout)
    rust("write", tmp_path / "alp.parquet", tmp_path / "copy.parquet")
    assert bits_of(pq.read_table(tmp_path / "copy.parquet")) == bits_of(pq.read_table(source))
    check_alp_file(lakekit, tmp_path / "alp.parquet", source)


def test_we_read_the_crates_pages(lakekit, rust, source, tmp_path):
    rust("alp", source, tmp_path / "alp.parquet")
    lakekit.run("rewrite", tmp_path / "alp.parquet", tmp_path / "copy.parquet")
    assert bits_of(pq.read_table(tmp_path / "copy.parquet")) == bits_of(pq.read_table(source))
    check_alp_file(lakekit, tmp_path / "alp.parquet", source)
