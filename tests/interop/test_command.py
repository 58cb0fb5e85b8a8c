"""What all commands share: usage errors, help, output formats and pipes."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess

import pytest
from harness import PATIENCE_SECONDS, ROOT


@pytest.fixture
def table(lakekit, tmp_path):
    source = tmp_path / "rows.jsonl"
    rows = [{"id": 1, "name": "日本"}, {"id": 200, "name": "a\x1b[2Jb"}, {"id": 3, "name": None}]
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    lakekit.run("write", tmp_path / "table", source, "--txn", "loader:7")
    return tmp_path / "table"


def command_names(lakekit):
    listing = lakekit.run("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_example_in_the_help_is_accepted(lakekit):
    names = command_names(lakekit)
    assert len(names) > 20
    for name in names:
        example = lakekit.run(name, "--help").stdout.split("Example:\n")[1]
        words = shlex.split(re.search(rf"lakekit ({name} [^\n]*?)\)?$", example, re.MULTILINE)[1])
        # Flags and their values are checked before --help ends the run.
        lakekit.run(*words, "--help")


def test_the_manual_names_exactly_the_commands_and_flags_there_are(lakekit):
    manual = (ROOT / "docs" / "command.md").read_text()
    flags = set()
    for name in command_names(lakekit):
        assert f"`{name} " in manual
        flags |= set(re.findall(r"^  (--[a-z0-9-]+)", lakekit.run(name, "--help").stdout, re.MULTILINE))
    reference = manual[manual.index("## Commands") : manual.index("`EXPR` is")]
    assert flags == set(re.findall(r"--[a-z][a-z0-9-]*", reference))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["scna"], "did you mean scan?"),
        (["scan"], "PATH is missing"),
        (["info", "a", "b"], "one operand too many"),
        (["scan", ""], "an operand is empty"),
        (["scan", "a", "--colums", "x"], "did you mean --columns?"),
        (["scan", "a", "--limit"], "needs a value"),
        (["scan", "a", "--limit", "-1"], "a whole number"),
        (["scan", "a", "--limit=1", "--limit=2"], "given twice"),
        (["scan", "a", "--count=yes"], "takes no value"),
        (["scan", "a", "--where", "x >"], "--where"),
        (["delete", "a", "--where", " "], "expected an expression"),
        (["scan", "a", "--format", "xml"], "table|csv|jsonl"),
        (["scan", "a", "--memory-limit", "lots"], "16MiB"),
        (["scan", "a", "--version", "1", "--savepoint", "s"], "do not go together"),
        (["--threads", "2", "scan", "a"], "the command comes first"),
        (["scan", "a", "--savepoint", ""], "expected NAME"),
        (["convert", "a", "--output", ""], "expected TABLE"),
        (["scan", "a", "--output", "--count"], "needs a value"),
        (["scan", "a", "--explain", "--format", "null"], "--explain prints none"),
        (["scan", "a", "--count", "--format", "parquet"], "--count prints none"),
        (["write", "a", "-", "-"], "only once"),
        (["upsert", "a", "b", "--delimiter", '"'], "no quote"),
        (["write", "a", "b", "--property", "k=1", "--property", "k=2"], "'k' twice"),
        (["alter", "a", "--add-constraint", "c=x >"], "--add-constraint"),
        (["alter", "a", "--rename-column", "x="], "needs a new name"),
        (["changes", "a", "--from", "2", "--to", "1"], "--from is after --to"),
        (["optimize", "a", "--zorder", "a,b,c,d,e,f,g,h,i"], "at most eight"),
        (["optimize", "a", "--target-size", "64"], "64MiB"),
        (["rewrite", "a", "b", "--page-rows", "0"], "above zero"),
        (["conformance", "generate", "a", "--only", "x"], "is for run"),
    ],
)
def test_wrong_usage_is_exit_code_two(lakekit, words, complaint):
    done = lakekit.run(*words, code=2)
    assert complaint in done.stderr
    assert done.stderr.count("\n") == 1
    assert done.stdout == ""


def test_info_files_and_history(lakekit, table):
    [info] = lakekit.rows("info", table)
    [file] = lakekit.rows("files", table)
    assert (info["version"], info["num_files"], info["partition_columns"]) == (0, 1, [])
    assert info["transactions"] == {"loader": 7}
    assert info["size_bytes"] == file["size_bytes"] == (table / file["path"]).stat().st_size
    assert [entry["version"] for entry in lakekit.rows("history", table)] == [0]
    assert lakekit.run("scan", table, "--count").stdout == "3\n"
    assert lakekit.run("scan", table, "--format", "null", "--limit", 2).stdout == "2\n"


def test_a_terminal_gets_an_aligned_table_without_control_characters(lakekit, table):
    ours, theirs = pty.openpty()
    subprocess.run([*lakekit.argv, "scan", table, "--columns", "name,id"], stdout=theirs, check=True)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal that is closed and drained ends
        while piece := os.read(ours, 4096):
            shown += piece
    assert shown.decode().splitlines() == [
        "name        id",
        "---------  ---",
        "日本         1",
        "a\\x1b[2Jb  200",
        "null         3",
        "(3 rows)",
    ]
    os.close(ours)


def test_output_follows_the_ending_and_is_whole_or_absent(lakekit, table, tmp_path):
    for name in ("out.parquet", "out.jsonl", "out.csv"):
        lakekit.run("scan", table, "--output", tmp_path / name)
    assert lakekit.rows("scan", tmp_path / "out.parquet") == lakekit.rows("scan", table)
    assert (tmp_path / "out.jsonl").read_text().startswith('{"id":1,')
    before = (tmp_path / "out.csv").read_text()
    assert before.startswith("id,name\n")
    assert "zero" in lakekit.refusal("scan", table, "--where", "1 / (id - 3) > 0", "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == before


def test_output_keeps_links_and_permissions_and_refuses_what_it_cannot_write(lakekit, table, tmp_path):
    private, link = tmp_path / "private.csv", tmp_path / "link.csv"
    private.touch(0o600)
    link.symlink_to(private)
    lakekit.run("scan", table, "--output", link)
    assert link.is_symlink() and private.read_text().startswith("id,name\n")
    assert private.stat().st_mode & 0o777 == 0o600
    for folder in (tmp_path, f"{tmp_path}/new/"):
        assert "this is a folder" in lakekit.refusal("scan", table, "--output", folder)
    for name in ("out.xlsx", "out.csv.xz"):
        assert "--format" in lakekit.refusal("scan", table, "--output", tmp_path / name, code=2)
    assert "No space left" in lakekit.refusal("scan", table, "--output", "/dev/full")


def test_a_closed_pipe_is_no_failure_and_hides_none(lakekit, table):
    def exit_code(*words):
        reading, writing = os.pipe()
        os.close(reading)
        with os.fdopen(writing) as pipe:
            return subprocess.run([*lakekit.argv, *words], stdout=pipe, timeout=PATIENCE_SECONDS).returncode

    assert exit_code("scan", table) == exit_code("scan", table, "--format", "parquet") == 0
    assert exit_code("changes", table, "--from", "1", "--follow", "--format", "jsonl") == 0
    next(table.glob("*.parquet")).unlink()
    assert exit_code("verify", table) == 1


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", ">&- 2>&-"])
def test_a_commit_whose_summary_cannot_be_printed_is_done(lakekit, table, redirection):
    command = shlex.join([*lakekit.argv, "delete", str(table), "--where", "id = 1"])
    assert subprocess.run(f"{command} {redirection}", shell=True).returncode == 0
    assert lakekit.run("scan", table, "--count").stdout == "2\n"


def test_bash_completes_commands_flags_and_choices(lakekit):
    script = lakekit.run("completions", "bash").stdout

    def complete(*words):
        ask = f'COMP_WORDS=(lakekit {" ".join(words)}); COMP_CWORD={len(words)}; _lakekit; echo "${{COMPREPLY[@]}}"'
        return subprocess.run(["bash", "-c", script + ask], capture_output=True, text=True, check=True).stdout.split()

    assert complete("sc") == ["scan"]
    assert complete("scan", "t", "--col") == ["--columns"]
    assert complete("scan", "t", "--format", "j") == ["jsonl"]
