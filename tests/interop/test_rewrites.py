"""Rewrites that copy what they do not change, as pyarrow and deltalake see their files."""

import random
from pathlib import Path

import pytest
from harness import peer

pa, pq, deltalake = map(peer, ["pyarrow", "pyarrow.parquet", "deltalake"])

ROWS = 30_000
SMALL_GROUPS = ["--memory-limit", "12MiB"]


def row_of(number, rng):
    return {
        "id": number,
        "part": number % 2,
        "text": rng.randbytes(60).hex(),
        "kind": rng.choice(["a", "b", None]),
        "real": rng.choice([0.0, -0.0, None, rng.random()]),
        "items": rng.choice([None, [], [{"x": number}, None]]),
    }


def stored(rows, path):
    pq.write_table(pa.Table.from_pylist(rows, pa.Table.from_pylist(sample(50)).schema), path)
    return path


def sample(count, first=0):
    rng = random.Random(first)
    return [row_of(number, rng) for number in range(first, first + count)]


def chunks_of(table):
    """The bytes of each column's chunks, in all the table's files."""
    found = {}
    for path in deltalake.DeltaTable(table).file_uris():
        footer, content = pq.read_metadata(path), Path(path).read_bytes()
        for group in map(footer.row_group, range(footer.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                start = chunk.dictionary_page_offset or chunk.data_page_offset
                name = chunk.path_in_schema.split(".")[0]
                found.setdefault(name, []).append(content[start : start + chunk.total_compressed_size])
    return found


def new_chunks(before, after):
    counts = {name: len([chunk for chunk in chunks if chunk not in before[name]]) for name, chunks in after.items()}
    return {name: count for name, count in counts.items() if count}


def queried(table):
    return pa.table(deltalake.QueryBuilder().register("t", deltalake.DeltaTable(table)).execute("SELECT * FROM t"))


def content_of(table):
    """With the two zeros told apart."""
    rows = queried(table).to_pylist()
    return texts_of(rows)


def texts_of(rows):
    return [repr(sorted(row.items())) for row in sorted(rows, key=lambda row: row["id"])]


@pytest.fixture
def table(lakekit, tmp_path):
    """One file of several row groups, which no rewrite could make by chance."""
    source = stored(sample(ROWS), tmp_path / "rows.parquet")
    lakekit.run("write", tmp_path / "t", source, "--key", "id", "--table-type", "cow", *SMALL_GROUPS)
    assert len(chunks_of(tmp_path / "t")["id"]) > 1
    return tmp_path / "t"


def test_an_update_encodes_only_the_chunks_that_it_changes(lakekit, table):
    before = chunks_of(table)
    lakekit.run("update", table, "--set", "kind = 'c'", "--where", "id = 7")
    assert new_chunks(before, chunks_of(table)) == {"kind": 1}
    before = chunks_of(table)
    lakekit.run("update", table, "--set", "real = id")
    assert new_chunks(before, chunks_of(table)) == {"real": len(before["id"])}
    changed = [row | {"real": float(row["id"])} | ({"kind": "c"} if row["id"] == 7 else {}) for row in sample(ROWS)]
    assert content_of(table) == texts_of(changed)


def test_a_delete_encodes_only_the_row_groups_that_lose_rows(lakekit, table):
    before = chunks_of(table)
    lakekit.run("delete", table, "--where", "id = 7")
    assert set(new_chunks(before, chunks_of(table)).values()) == {1}
    assert content_of(table) == texts_of(row for row in sample(ROWS) if row["id"] != 7)
    (explained,) = lakekit.rows("scan", table, "--where", f"id = {ROWS - 1}", "--explain")
    assert (explained["row_groups_read"], explained["rows"]) == (1, 1)


def test_an_upsert_copies_the_columns_whose_values_stay(lakekit, table, tmp_path):
    rows, before = sample(ROWS), chunks_of(table)
    zero = next(row for row in rows if repr(row["real"]) == "0.0")
    zero["real"], rows[-1]["items"] = -0.0, [{"x": -1}]
    lakekit.run("upsert", table, stored([rows[-1], *rows[100:-1:50], zero], tmp_path / "changes.parquet"))
    assert new_chunks(before, chunks_of(table)) == {"real": 1, "items": 1}
    assert content_of(table) == texts_of(rows)


def test_damage_is_not_copied(lakekit, table):
    (path,) = table.glob("*.parquet")
    content = bytearray(path.read_bytes())
    content[content.index(chunks_of(table)["text"][-1]) + 500] ^= 1
    path.write_bytes(content)
    assert "CRC does not match" in lakekit.refusal("update", table, "--set", "kind = 'c'", "--where", "id = 7")
    assert list(table.glob("*.parquet")) == [path]


def test_a_compaction_copies_large_row_groups_and_joins_small_ones(lakekit, tmp_path):
    table = tmp_path / "t"
    for first, count in [(0, 10), (10, 10), (20, 300_000), (300_020, 10)]:
        pq.write_table(pa.table({"id": range(first, first + count)}), tmp_path / "rows.parquet")
        lakekit.run("write", table, tmp_path / "rows.parquet", "--mode", "append")
    large = max(chunks_of(table)["id"], key=len)
    lakekit.run("optimize", table)
    (path,) = deltalake.DeltaTable(table).file_uris()
    assert large in chunks_of(table)["id"] and pq.read_metadata(path).num_row_groups <= 3
    assert sorted(pq.read_table(path)["id"].to_pylist()) == list(range(300_030))


@pytest.mark.parametrize("seed", range(4))
def test_random_changes_agree_with_a_model(lakekit, tmp_path, seed):
    rng, table = random.Random(seed), tmp_path / "t"
    model = {row["id"]: row for row in sample(12_000)}
    flags = ["--key", "id", "--table-type", "cow", *(["--partition-by", "part"] if seed % 2 else [])]
    flags += ["--property", f"delta.enableChangeDataFeed={str(seed >= 2).lower()}"]
    lakekit.run("write", table, stored(list(model.values()), tmp_path / "rows.parquet"), *flags, *SMALL_GROUPS)
    for step in rng.sample(["kind", "part", "delete", "upsert", "all"], 5):
        low, stride = rng.randrange(12_000), rng.choice([1, 3, 500])
        where = f"id >= {low} AND id < {low + 5000} AND id % {stride} = 0"
        chosen = [row for key, row in model.items() if low <= key < low + 5000 and key % stride == 0]
        resources = rng.choice([[], ["--memory-limit", "24MiB"], ["--threads", 3]])
        if step == "delete":
            lakekit.run("delete", table, "--where", where, *resources)
            model = {key: model[key] for key in model.keys() - {row["id"] for row in chosen}}
        elif step == "upsert":
            changes = [row | {"kind": "new", "part": rng.randrange(2)} for row in chosen] + sample(20, 20_000)
            rng.shuffle(changes)
            lakekit.run("upsert", table, stored(changes, tmp_path / "changes.parquet"), *resources)
            model |= {row["id"]: row for row in changes}
        elif step == "all":
            lakekit.run("update", table, "--set", "real = id", "--set", "items = NULL", *resources)
            model = {key: row | {"real": float(key), "items": None} for key, row in model.items()}
        else:
            value = "substring(text, 1, 1)" if step == "kind" else "id % 3"
            lakekit.run("update", table, "--set", f"{step} = {value}", "--where", where, *resources)
            model |= {row["id"]: row | {step: row["text"][0] if step == "kind" else row["id"] % 3} for row in chosen}
    assert content_of(table) == texts_of(model.values())


@pytest.mark.parametrize("feed", ["true", "false"])
def test_a_chain_of_merge_on_read_commits_folds_its_tiny_files(lakekit, tmp_path, feed):
    table, rng = tmp_path / "t", random.Random(1)
    flags = ["--key", "id", "--table-type", "mor", "--property", f"delta.enableChangeDataFeed={feed}"]
    lakekit.run("write", table, "-", *flags, stdin="id,v\n" + "".join(f"{key},0\n" for key in range(1000)))
    changes = [(key, commit) for commit in range(1, 81) for key in (commit, rng.randrange(100, 900), 1000 - commit)]
    lines = "id,v\n" + "".join(f"{key},{value}\n" for key, value in changes)
    lakekit.run("upsert", table, "-", "--commit-every", 3, "--durability", "none", stdin=lines)
    assert len(lakekit.rows("files", table)) <= 26
    found = queried(table).to_pylist()
    assert sorted((row["id"], row["v"]) for row in found) == sorted(
        (dict.fromkeys(range(1000), 0) | dict(changes)).items()
    )
    assert len(lakekit.rows("changes", table, "--from", 1)) == 2 * len(changes)
