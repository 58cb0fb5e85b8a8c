"""The peers pass our conformance suite, but for the failures that docs/conformance.md traces to them."""

import re
import shlex
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT, peer


@pytest.mark.parametrize(("engine", "only"), [("pyarrow", "parquet"), ("DuckDB", "parquet"), ("deltalake", "delta")])
def test_only_the_documented_checks_fail(lakekit, tmp_path, engine, only):
    peer(engine.lower())
    reader = shlex.join([sys.executable, str(ROOT / f"tools/conformance/adapters/with_{engine.lower()}.py")])
    lakekit.run("conformance", "generate", tmp_path / "suite")
    flags = ["--reader", reader, "--only", only, "--junit", tmp_path / "report.xml"]
    lakekit.run("conformance", "run", tmp_path / "suite", *flags, code=1)

    cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
    failed = {case.get("name") for case in cases if case.find("failure") is not None}
    cells = re.findall(rf"^\| {engine} \| (`.*?`) \|", (ROOT / "docs/conformance.md").read_text(), re.MULTILINE)
    assert failed == set(re.findall(r"`(.*?)`", " ".join(cells)))
