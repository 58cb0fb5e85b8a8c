"""Text that is loaded and scanned back says what it said, or the command refused or remarked."""

import csv
import io
import json
import random
import re
from decimal import Decimal, InvalidOperation

from harness import ROOT


def digits(chance, count):
    return str(chance.randrange(10 ** (count - 1), 10**count))


def spellings(chance):
    """Makers of values; those of one maker look alike."""
    whole, scale = chance.randrange(1, 22), chance.randrange(1, 20)
    groups, separator = chance.randrange(2, 4), chance.choice(". ")
    return [
        lambda: digits(chance, whole),
        lambda: f"{digits(chance, whole)}.{digits(chance, scale)}",
        lambda: f"{chance.randrange(3)}.{chance.randrange(13)}",
        lambda: f"{chance.randrange(2000):0{chance.randrange(1, 6)}}",
        lambda: repr(chance.random() * 10.0 ** chance.randrange(-9, 9)),
        lambda: f"{digits(chance, 7)}E{chance.randrange(10, 20)}",
        lambda: separator.join(str(chance.randrange(100, 256)) for _ in range(groups + 1)),
        lambda: f"+{digits(chance, whole)}",
        lambda: f"2024-01-31T08:15:00.{digits(chance, 9)}Z",
        lambda: f"2024-{chance.randrange(1, 13):02}-{chance.randrange(1, 29):02}",
        lambda: f"{chance.randrange(1, 9)}.{chance.randrange(1, 9)}.{chance.randrange(2600, 9000)}",
        lambda: chance.choice(["Ada", "Oslo", "Night Train", "Zoë"]),
        lambda: chance.choice(["a;b", "c;d", "e;f"]),
        lambda: chance.choice(['"Night', '12"', "plain"]),
    ]


def says_the_same(text, value):
    if isinstance(value, str) and (value == text or value == text.replace("000Z", "Z")):
        return True
    if re.match(r"[+-]?0\d|\+\d{8}|\d{2,}E\d+$", text):
        return False
    try:
        return Decimal(text) == Decimal(value)
    except (InvalidOperation, TypeError):
        return False


def random_text(chance):
    """The text, its ending, and the rows that it holds."""
    makers = [chance.choice(spellings(chance)) for _ in range(chance.randrange(1, 4))]
    rows = [[make() for make in makers] for _ in range(chance.randrange(1, 7))]
    names = [f"c{index}" if index == 0 or chance.random() < 0.8 else "" for index in range(len(makers))]
    ending = chance.choice(["csv", "csv", "tsv", "jsonl"])
    if ending == "jsonl":
        bare = re.compile(r"(0|[1-9]\d*)(\.\d+)?(e-\d+)?")
        members = ([f'"c{i}":{v if bare.fullmatch(v) else json.dumps(v)}' for i, v in enumerate(row)] for row in rows)
        return "".join("{" + ",".join(row) + "}\n" for row in members), ending, rows
    if ending == "tsv":
        return "".join("\t".join(row) + "\n" for row in [names, *rows]), ending, rows
    text = io.StringIO()
    csv.writer(text, delimiter=chance.choice(",,|") if len(names) > 1 else ",").writerows([names, *rows])
    return text.getvalue(), ending, rows


def test_random_text_says_what_it_said(lakekit, tmp_path):
    compared = 0
    for seed in range(250):
        chance = random.Random(seed)
        text, ending, rows = random_text(chance)
        path, table = tmp_path / f"{seed}.{ending}", tmp_path / str(seed)
        path.write_text(text)
        keyed = len({row[0] for row in rows}) == len(rows) and chance.random() < 0.4
        done = lakekit.run("write", table, path, "--durability", "none", *["--key", "c0"] * keyed, code=None)
        assert done.returncode in (0, 1), text
        if done.returncode == 1 or "skipped" in done.stderr:
            continue
        lines = lakekit.run("scan", table, "--format", "jsonl").stdout.splitlines()
        scanned = [json.loads(line, parse_float=Decimal) for line in lines]
        assert len(scanned) == len(rows), text
        for row, stored in zip(rows, scanned, strict=True):
            for said, (name, value) in zip(row, stored.items(), strict=True):
                assert says_the_same(said, value) or f"column '{name}'" in done.stderr, (text, name, value)
        compared += 1
    assert compared > 200


def test_a_key_of_the_table_is_not_overwritten_by_another_spelling(lakekit, tmp_path):
    lakekit.run("upsert", tmp_path / "t", "-", "--key", "id", stdin="id,name\n501,Ada\n")
    for command in ("upsert", "write"):
        assert "--type 'id long'" in lakekit.refusal(command, tmp_path / "t", "-", stdin="ID,name\n00501,Bob\n")
    assert lakekit.rows("scan", tmp_path / "t") == [{"id": 501, "name": "Ada"}]
    lakekit.run("upsert", tmp_path / "t", "-", "--type", "id long", stdin="id,name\n00501,Bob\n")
    assert lakekit.rows("scan", tmp_path / "t") == [{"id": 501, "name": "Bob"}]


def test_a_name_in_double_quotes_deletes_nothing_and_a_stored_rule_keeps_its_meaning(lakekit, tmp_path):
    lakekit.run("write", tmp_path / "t", "-", stdin="Status\nkeep\nold\n")
    assert "`Status`" in lakekit.refusal("delete", tmp_path / "t", "--where", "\"Status\" <> 'keep'")
    assert len(lakekit.rows("scan", tmp_path / "t")) == 2
    rule = 'delta.constraints.c=Status <> "STATUS"'
    lakekit.run("write", tmp_path / "ruled", "-", "--property", rule, stdin="Status\nkeep\n")
    lakekit.refusal("write", tmp_path / "ruled", "-", stdin="Status\nSTATUS\n")


def suggested_flags(source):
    """Each flag in a string literal, with the word before it."""
    code = re.sub(r"^\s*//.*$", "", source.read_text(), flags=re.MULTILINE)
    for literal in re.findall(r"""'(?:\\.|[^'\\])'|"((?:\\.|[^"\\\n])*)\"""", code):
        yield from re.findall(r"(\w*) ?(--[a-z][a-z0-9-]*)", literal)


def test_every_flag_that_a_message_suggests_exists_on_the_command(lakekit):
    listing = lakekit.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    flags = {
        name: set(re.findall(r"^  (--[a-z0-9-]+)", lakekit.run(name, "--help").stdout, re.MULTILINE))
        for name in (line.split()[0] for line in listing.splitlines())
    }
    readers = [name for name in flags if "--input-format" in flags[name]]
    assert {"scan", "write", "upsert", "rewrite"} <= set(readers)
    detail = ROOT / "include" / "lakekit" / "detail"
    # All of these commands can print the messages of a folder. Elsewhere, some command must have the flag.
    speakers = {"input/changelog": ["upsert"], "input": readers, "ops/rows/upsert": ["upsert"]}
    speakers |= {f"ops/{name}": [name] for name in flags if name != "upkeep"}
    checked = 0
    for source in [*detail.rglob("*.inl"), *detail.rglob("*.hpp")]:
        commands = next((names for folder, names in speakers.items() if source.is_relative_to(detail / folder)), [])
        for word, flag in suggested_flags(source):
            for command in [word] if flag in flags.get(word, ()) else commands:
                assert flag in flags[command], f"{source.name} suggests {flag}, which {command} lacks"
            assert any(flag in own for own in flags.values()), f"{source.name} suggests {flag}"
            checked += 1
    assert checked > 40
