"""Text that other engines wrote goes through `write`, and they read the same values back."""

import random
from datetime import UTC, date, datetime, timedelta

from harness import peer

pa = peer("pyarrow")
csv = peer("pyarrow.csv")
polars = peer("polars")
deltalake = peer("deltalake")


def sample():
    chance = random.Random(1)
    start = datetime(1950, 1, 1, tzinfo=UTC)
    makers = {
        "whole": lambda: chance.getrandbits(chance.randrange(1, 64)) * chance.choice([1, -1]),
        "short": lambda: chance.randrange(-99999, 99999) / 100,
        "real": lambda: chance.random() * 10.0 ** chance.randrange(-12, 9),
        "flag": lambda: chance.random() < 0.5,
        "day": lambda: date(1890, 1, 1) + timedelta(days=chance.randrange(80000)),
        "at": lambda: start + timedelta(microseconds=chance.getrandbits(52)),
        "text": lambda: "".join(chance.choices('ab ,;"\n\té😀', k=chance.randrange(40))),
    }
    columns = {name: [None if chance.random() < 0.1 else make() for _ in range(5000)] for name, make in makers.items()}
    return pa.table({"id": range(5000), **columns})


def test_csv_and_json_lines_from_peers_keep_every_value(lakekit, tmp_path):
    rows = sample()
    writers = {
        "arrow.csv": lambda path: csv.write_csv(rows, path),
        "polars.csv": lambda path: polars.from_arrow(rows).write_csv(path, separator=";", decimal_comma=True),
        "polars.jsonl": polars.from_arrow(rows).write_ndjson,
    }
    for name, write in writers.items():
        write(tmp_path / name)
        lakekit.run("write", tmp_path / f"{name}.table", tmp_path / name)
        stored = deltalake.DeltaTable(tmp_path / f"{name}.table").to_pyarrow_table(engine="datafusion")
        assert sorted(stored.to_pylist(), key=lambda row: row["id"]) == rows.to_pylist(), name


def test_a_late_value_on_a_pipe_widens_a_new_table_and_leaves_an_old_one_alone(lakekit, tmp_path):
    text = "n\n" + "1234567\n" * 140_000 + "1.5\n"
    lakekit.run("write", tmp_path / "new", "-", stdin=text)
    assert lakekit.run("scan", tmp_path / "new", "--count").stdout == "140001\n"
    assert lakekit.rows("scan", tmp_path / "new", "--where", "n < 2") == [{"n": 1.5}]
    lakekit.run("write", tmp_path / "old", "-", stdin="n\n1\n")
    assert "standard input, line 140002, column 'n'" in lakekit.refusal("write", tmp_path / "old", "-", stdin=text)
    assert lakekit.rows("scan", tmp_path / "old") == [{"n": 1}]
