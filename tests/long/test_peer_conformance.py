"""The peers pass our conformance suite, but for the failures that docs/conformance.md traces to them."""

import re
import shlex
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT, peer

ENGINES = [("pyarrow", "parquet"), ("DuckDB", "parquet"), ("Polars", "parquet"), ("deltalake", "delta")]


def adapter(engine):
    return shlex.join([sys.executable, str(ROOT / f"tools/conformance/adapters/with_{engine.lower()}.py")])


@pytest.mark.parametrize(("engine", "only"), ENGINES)
def test_writers_break_only_the_documented_rules(lakekit, tmp_path, engine, only):
    peer(engine.lower())
    flags = ["--writer", adapter(engine), "--only", only, "--junit", tmp_path / "report.xml"]
    lakekit.run("conformance", "run", tmp_path, *flags, code=1)

    cases = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase[failure]")
    wrong_rows = {case.get("name") for case in cases if case.get("name").endswith("@rows")}
    assert wrong_rows == ({"parquet/type-uuid@rows"} if engine == "Polars" else set())
    messages = [case[0].get("message") for case in cases if case.get("name").endswith("@rules")]
    broken = {rule for message in messages for rule in re.match("it breaks (.*?):", message)[1].split(", ")}
    assert broken <= set(re.findall(rf"^\| {engine} \| `(.*?)` \|", (ROOT / "docs/rules.md").read_text(), re.MULTILINE))


def test_lakekit_passes_every_job(lakekit, tmp_path):
    peer("pyarrow")
    environment = {"LAKEKIT": shlex.join(lakekit.argv)}
    total = lakekit.rows("conformance", "run", tmp_path, "--writer", adapter("lakekit"), env=environment)[-1]
    assert total["skipped"] == 0


@pytest.mark.parametrize(("engine", "only"), ENGINES)
def test_only_the_documented_checks_fail(lakekit, tmp_path, engine, only):
    peer(engine.lower())
    reader = adapter(engine)
    lakekit.run("conformance", "generate", tmp_path / "suite")
    flags = ["--reader", reader, "--only", only, "--junit", tmp_path / "report.xml"]
    lakekit.run("conformance", "run", tmp_path / "suite", *flags, code=1)

    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    failed = {case.get("name") for case in cases if case.find("failure") is not None}
    cells = re.findall(rf"^\| {engine} \| (`.*?`) \|", (ROOT / "docs/conformance.md").read_text(), re.MULTILINE)
    assert failed == set(re.findall(r"`(.*?)`", " ".join(cells)))
