"""`verify` gives a verdict, and no signal, whatever a field says. A fuzzer that flips bytes seldom gets this deep."""

import random

import test_delta_rules as delta
import test_parquet_rules as parquet

NUMBERS = [-(2**63), -(2**31), -1, 0, 1, 2, 3, 7, 9, 100, 2**31 - 1, 2**63 - 1]
ROUNDS = 150


def slots_of(node):
    for key, value in list(node.items() if isinstance(node, dict) else enumerate(node)):
        yield node, key
        if isinstance(value, dict | list):
            yield from slots_of(value)


def change_thrift(chance, roots):
    node, key = chance.choice([slot for root in roots if root for slot in slots_of(root)])
    value = node[key]
    if isinstance(value, bytes):
        node[key] = chance.randbytes(chance.randrange(14))
    elif isinstance(value, int) and getattr(node, "kinds", {}).get(key) != parquet.I8:
        node[key] = chance.choice(NUMBERS)
    elif isinstance(node, dict):
        del node[key]


def test_any_parquet_field_may_hold_anything(lakekit, tmp_path):
    chance = random.Random(1)
    for case in chance.choices(parquet.CASES, k=ROUNDS):
        file = parquet.written(case.values, case.options)
        page = chance.choice(file.chunk.pages)
        if chance.random() < 0.3:
            page.body[chance.randrange(len(page.body))] = chance.randrange(256)
        if chance.random() < 0.3:
            change_thrift(chance, [page.detail])
        file.lay_out()
        change_thrift(chance, [file.schema, file.group, file.chunk.bounds, file.chunk.offsets, file.chunk.bloom])
        (tmp_path / "x.parquet").write_bytes(file.to_bytes())
        assert lakekit.run("verify", tmp_path / "x.parquet", "--strict", code=None).returncode in (0, 1)


def test_any_delta_field_may_hold_anything(lakekit, tmp_path):
    chance = random.Random(1)
    for number, edit in enumerate(chance.choices(delta.SOUND, k=ROUNDS)):
        table = delta.Table(tmp_path / str(number))
        edit(table)
        bodies = [body for commit in table.commits.values() for action in commit for body in action.values()]
        for node, key in chance.sample([slot for body in bodies for slot in slots_of(body)], 2):
            node[key] = chance.choice([*NUMBERS, None, True, 1.5, "", "x", "..", "void", "variant", [], {}, [{}]])
        assert lakekit.run("verify", table.save(), "--strict", code=None).returncode in (0, 1)
