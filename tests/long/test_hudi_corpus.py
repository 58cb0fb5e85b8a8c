"""Tables that Hudi wrote, in all three views and with every column, beside hudi-rs."""

import zipfile

import pytest
from harness import ROOT, peer

pq = peer("pyarrow.parquet")
hudi = peer("hudi")
ARCHIVES = sorted((ROOT.parent / "shared" / "conformance" / "hudi").glob("*.zip"))


def as_text(rows, names):
    return sorted(repr([row[name] for name in names]) for row in rows)


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_each_view_agrees_with_the_peer(lakekit, tmp_path, archive):
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(tmp_path)
    [root] = [path for path in tmp_path.iterdir() if (path / ".hoodie").is_dir()]
    table = hudi.HudiTableBuilder.from_base_uri(str(root)).build()
    options = hudi.HudiReadOptions

    def ours(*args):
        lakekit.run(args[0], root, *args[1:], "--format", "parquet", "--output", tmp_path / "out.parquet")
        return pq.read_table(tmp_path / "out.parquet").to_pylist()

    def theirs(read_options):
        return [row for batch in table.read(read_options) for row in batch.to_pylist()]

    lakekit.run("verify", root, "--deep")
    rows = ours("scan")
    names = list(rows[0]) if rows else []
    assert as_text(rows, names) == as_text(theirs(options()), names)
    base_only = options().with_hudi_option("hoodie.read.use.read_optimized.mode", "true")
    assert as_text(ours("scan", "--view", "read-optimized"), names) == as_text(theirs(base_only), names)

    feed = ours("changes", "--from", 0)
    data = [name for name in names if name != "_hoodie_file_name"]
    added = [row for row in feed if row["_change_type"] in ("insert", "update_postimage")]
    removed = [row for row in feed if row["_change_type"] in ("delete", "update_preimage")]
    assert as_text(added, data) == as_text(rows + removed, data)
    if "_hoodie_commit_time" not in names:
        return  # Hudi has no incremental query without the meta columns
    first = min(row["_commit_version"] for row in feed)
    live = set(as_text(rows, data))
    latest = [text for text in as_text([row for row in added if row["_commit_version"] > first], data) if text in live]
    # Since table version 8 the peer's range is one of completion times.
    [entry] = [entry for entry in lakekit.rows("history", root) if entry["version"] == first]
    start = entry["parameters"].get("completionTime", str(first))
    since = options().with_query_type(hudi.HudiQueryType.Incremental).with_start_timestamp(start)
    assert latest == as_text(theirs(since), data)
