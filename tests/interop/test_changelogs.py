"""Change events from databases, over several runs of `upsert`."""

import json
import random

import pytest
from harness import peer

deltalake = peer("deltalake")

UNCHANGED = "__debezium_unavailable_value"


def event(op, position, **row):
    return {"op": op, "before" if op == "d" else "after": row, "source": {"lsn": position}}


def upsert_words(table, *flags):
    return ["upsert", table, "-", "--changelog", "debezium", "--key", "id", "--ordering", "source.lsn", *flags]


def lines(*events):
    return "".join(json.dumps(one) + "\n" for one in events)


def stored(lakekit, table, column):
    return {row["id"]: row[column] for row in lakekit.rows("scan", table)}


def test_a_unit_and_an_encoding_are_remembered_with_the_table(lakekit, tmp_path):
    table = tmp_path / "t"
    schema = "id int, at timestamp, price decimal(12,2), `source.lsn` long"
    lakekit.run("write", table, "-", "--input-format", "jsonl", "--schema", schema, stdin="")
    near_1970 = lines(event("c", 2, id=2, at=86_400_000_000, price="1234"))
    assert "--sent-as at=" in lakekit.refusal(*upsert_words(table), stdin=near_1970)
    lakekit.run(*upsert_words(table), stdin=lines(event("c", 1, id=1, at=1_700_000_000_000_000, price="5.5")))
    lakekit.run(*upsert_words(table), stdin=near_1970)
    lakekit.run(*upsert_words(table, "--sent-as", "at=s"), stdin=lines(event("c", 3, id=3, at=60)))
    assert deltalake.DeltaTable(table).to_pyarrow_table(engine="datafusion").num_rows == 3
    lakekit.run("alter", table, "--rename-column", "at=seen")
    lakekit.run(*upsert_words(table), stdin=lines(event("c", 4, id=4, seen=120)))
    assert stored(lakekit, table, "price") == {1: "5.50", 2: "1234.00", 3: None, 4: None}
    assert {key: text[:16] for key, text in stored(lakekit, table, "seen").items()} == {
        1: "2023-11-14T22:13",
        2: "1970-01-02T00:00",
        3: "1970-01-01T00:01",
        4: "1970-01-01T00:02",
    }


@pytest.mark.parametrize("seed", range(12))
def test_unchanged_values_follow_a_row_through_key_changes(lakekit, tmp_path, seed):
    chance = random.Random(seed)
    model, events = {}, []
    for position in range(1, 40):
        key, other = chance.sample(range(6), 2)
        if key not in model:
            model[key] = f"text {position}"
            events.append(event("c", position, id=key, body=model[key]))
        elif other not in model and chance.random() < 0.8:
            model[other] = model.pop(key)
            moved = event("c", position, id=other, body=UNCHANGED)
            halves = [event("d", position, id=key), None, moved]
            events += halves if chance.random() < 0.7 else [{**moved, "op": "u", "before": {"id": key}}]
        elif chance.random() < 0.5:
            del model[key]
            events.append(event("d", position, id=key))
        else:
            model[key] = chance.choice([model[key], f"edit {position}"])
            events.append(event("u", position, id=key, body=model[key] if str(position) in model[key] else UNCHANGED))
    table = tmp_path / "t"
    flags = ["--durability", "none", "--table-type", chance.choice(["cow", "mor"])]
    whole = [index for index in range(1, len(events)) if events[index] and events[index - 1]]
    cuts = [0, *sorted(chance.sample(whole, 3)), len(events)]
    for start, end in zip(cuts, cuts[1:], strict=False):
        lakekit.run(
            *upsert_words(table, *flags, *["--commit-every", "5"] * (seed % 2)), stdin=lines(*events[start:end])
        )
    assert stored(lakekit, table, "body") == model
    lakekit.run(*upsert_words(table, *flags), stdin=lines(*events[cuts[2] :]))
    assert stored(lakekit, table, "body") == model


def test_the_halves_of_a_key_change_find_each_other_and_one_alone_is_refused(lakekit, tmp_path):
    table = tmp_path / "t"
    lakekit.run(*upsert_words(table), stdin=lines(event("c", 1, id=1, body="one"), event("c", 2, id=2, body="two")))
    moved = event("c", 4, id=9, body=UNCHANGED)
    assert "the key '9' with 'body' unchanged" in lakekit.refusal(*upsert_words(table), stdin=lines(moved))
    lakekit.run(*upsert_words(table), stdin=lines(event("d", 3, id=2), moved, event("d", 4, id=1)))
    assert stored(lakekit, table, "body") == {9: "one"}


@pytest.mark.parametrize("edited", [False, True])
def test_a_key_change_that_two_runs_share_takes_no_stale_value(lakekit, tmp_path, edited):
    words = upsert_words(tmp_path / "t")
    lakekit.run(*words, stdin=lines(event("c", 1, id=1, body="one")))
    lakekit.run(*words, stdin=lines(*[event("u", 2, id=1, body="edit")] * edited, event("d", 3, id=1)))
    lakekit.run(*words, stdin=lines(event("c", 3, id=9, body=UNCHANGED)), code=int(edited))
    assert stored(lakekit, tmp_path / "t", "body") == ({} if edited else {9: "one"})


def test_a_full_load_has_no_operations(lakekit, tmp_path):
    table, flags = tmp_path / "t", ["--key", "id", "--op-column", "Op"]
    assert "full load" in lakekit.run("upsert", table, "-", *flags, stdin="id,v\n1,a\n2,b\n").stderr
    lakekit.run("upsert", table, "-", *flags, stdin="Op,id,v\n,3,c\nD,2,\n")
    assert stored(lakekit, table, "v") == {1: "a", 3: "c"}
    assert "'Opp'" in lakekit.refusal("upsert", table, "-", "--op-column", "Opp", stdin="Op,id,v\nD,1,\n")
