"""The suite that `conformance generate` makes, and its runner."""

import json
import shlex
import sys
from xml.etree import ElementTree

import pytest
from harness import ROOT, peer


@pytest.fixture(scope="module")
def suite(lakekit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a suite's $folder")
    lakekit.run("conformance", "generate", folder)
    return folder


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_is_the_same_every_time_and_on_every_instruction_set(lakekit, suite, tmp_path):
    lakekit.run("conformance", "generate", tmp_path, env={"LAKEKIT_SIMD": "portable"})
    assert contents(tmp_path) == contents(suite)
    assert "not empty" in lakekit.refusal("conformance", "generate", tmp_path)


def test_lakekit_passes_all_of_it(lakekit, suite, tmp_path):
    total = lakekit.rows("conformance", "run", suite, "--junit", tmp_path / "report.xml")[-1]
    checks = len((suite / "checks.jsonl").read_text().splitlines())
    assert total == {"feature": "all", "passed": checks, "failed": 0, "skipped": 0}
    assert len(list(ElementTree.parse(tmp_path / "report.xml").iter("testcase"))) == checks


def test_tables_follow_the_acceptance_test_layout(suite):
    pq = peer("pyarrow.parquet")
    case = suite / "delta" / "time-travel"
    assert json.loads((case / "test_case_info.json").read_text())["name"] == "time-travel"
    assert json.loads((case / "expected/v1/table_version_metadata.json").read_text())["version"] == 1
    assert sorted(pq.read_table(case / "expected/latest/table_content")["name"].to_pylist()) == ["three", "uno"]


@pytest.mark.parametrize(
    ("script", "only", "reason"),
    [
        ('{lakekit} "$@" | sed 1d', "delta/time-travel", "rows, got"),
        ('{lakekit} "$@" | sed s/9007199254740993/9007199254740992/', "parquet/type-int64", "9007199254740992"),
        ('{lakekit} "$@" | sed s/:-0/:0/', "parquet/type-double", "expected [-0"),
        ('{lakekit} "$@" | sed s/Z//', "parquet/type-timestamp-micros", "is not a timestamp"),
        ('{lakekit} "$@" | sed s/:null/:[]/', "parquet/type-list", "expected [null]"),
        ('{lakekit} "$@" | tac', "parquet/row-groups", "expected [0"),
        ('{lakekit} scan "$2" --format jsonl', "delta/time-travel@v1", "expected"),
        ("true", "delta/invalid", "must be refused"),
        ("false", "vectors", "exit code 1"),
        ("kill -KILL $$", "parquet/invalid", "signal 9"),
        ("exit 255", "parquet/no-rows", "exit code 255"),
        ("sleep 600", "parquet/no-rows", "too long"),
        ("exec sleep 600 >&- 2>&-", "parquet/no-rows", "too long"),
    ],
)
def test_a_broken_reader_fails(lakekit, suite, tmp_path, script, only, reason):
    reader = "exec sh -c " + shlex.quote(script.format(lakekit=shlex.join(lakekit.argv))) + " reader"
    timeout = "200ms" if reason == "too long" else "10m"
    report = tmp_path / "report.xml"
    flags = ["--reader", reader, "--only", only, "--timeout", timeout, "--junit", report]
    lakekit.run("conformance", "run", suite, *flags, code=1)
    assert reason in next(ElementTree.parse(report).iter("failure")).get("message")


def test_every_file_and_table_that_is_to_be_read_is_sound(lakekit, suite):
    checks = [json.loads(line) for line in (suite / "checks.jsonl").read_text().splitlines()]
    for path in {check["path"] for check in checks if not check["refuse"] and check["verb"] != "vectors"}:
        lakekit.run("verify", suite / path, "--deep")


def judged(lakekit, folder, only, afterwards="true"):
    """The failures of lakekit as a writer, if the shell does something to its output, `$3`, afterwards."""
    peer("pyarrow")
    adapter = shlex.join([sys.executable, str(ROOT / "tools/conformance/adapters/with_lakekit.py")])
    writer = "sh -c " + shlex.quote(f'{adapter} "$@" && {afterwards}') + " writer"
    flags = ["--writer", writer, "--only", only, "--junit", folder / "report.xml"]
    done = lakekit.run("conformance", "run", folder, *flags, code=None, env={"LAKEKIT": shlex.join(lakekit.argv)})
    cases = ElementTree.parse(folder / "report.xml").findall(".//testcase[failure]")
    assert done.returncode == int(bool(cases))
    return {case.get("name").partition("@")[2]: case[0].get("message") for case in cases}


@pytest.mark.parametrize("only", ["parquet/row-groups", "delta/change-feed", "delta/refusals"])
def test_a_sound_writer_passes(lakekit, tmp_path, only):
    assert judged(lakekit, tmp_path, only) == {}


@pytest.mark.parametrize(
    ("only", "afterwards", "aspect", "reason"),
    [
        (
            "delta/type-int8",
            'sed -i "s/modificationTime/m/; /commitInfo/d" "$3"/_delta_log/*.json',
            "rules",
            "required",
        ),
        ("delta/type-int8", '$LAKEKIT delete "$3" --where "value = 0"', "rows", "expected 5 rows, got 4"),
        (
            "delta/change-feed",
            '$LAKEKIT scan "$3" --output "$3.parquet" && rm -r "$3" && $LAKEKIT write "$3" "$3.parquet"',
            "rows",
            "no version has",
        ),
        ("parquet/no-rows", "false", "rows", "exit code 1"),
    ],
)
def test_a_broken_writer_fails(lakekit, tmp_path, only, afterwards, aspect, reason):
    failures = judged(lakekit, tmp_path, only, afterwards)
    assert list(failures) == [aspect]
    assert reason in failures[aspect]
