"""Running the command, and finding the peers."""

import importlib
import json
import os
import shlex
import subprocess
import threading
import time
from pathlib import Path

import pytest
from referee import Referee

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LAKEKIT_BUILD", ROOT / "build"))
# Only ends a test that hangs. Nothing that works comes near it, even on a loaded machine.
PATIENCE_SECONDS = 600


def missing(what):
    """A missing peer is a failure in CI, and a reported skip elsewhere."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed", pytrace=False)
    pytest.skip(f"{what} is not installed", allow_module_level=True)


def peer(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        return missing(module)


def wait_until(condition, process):
    """Polls `condition` for as long as `process`, which is to make it true, runs."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert process.poll() is None, f"{process.args} ended with {process.returncode}"
        assert time.monotonic() < deadline, f"{process.args} hangs"
        time.sleep(0.05)


def build_c_program(source, folder, standard="c99"):
    """Compiles a C program against the built liblakekit.so, and gives its path."""
    program = folder / source.stem
    flags = [f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    libraries = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-llakekit", "-lm", "-pthread"]
    subprocess.run([*os.environ.get("CC", "cc").split(), *flags, source, *libraries, "-o", program], check=True)
    return program


class Command:
    """The program in $LAKEKIT."""

    def __init__(self):
        self.argv = shlex.split(os.environ.get("LAKEKIT", str(BUILD / "lakekit")))

    def run(self, *args, code=0, stdin=None, env=None, refereed=True):
        """What it writes must break no rule of Parquet or Delta, unless `refereed` is false."""
        # A table that other threads are changing cannot be judged.
        referee = Referee(args if refereed and threading.current_thread() is threading.main_thread() else [])
        done = subprocess.run(
            [*self.argv, *map(str, args)],
            input=stdin,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            env={**os.environ, **(env or {})},
        )
        assert code is None or done.returncode == code, done.stderr
        faults = referee.faults(self.findings) if done.returncode == 0 else []
        assert not faults, "\n".join(faults)
        return done

    def findings(self, path):
        """Every rule that a table or file breaks, of any severity."""
        return [row for row in self.rows("verify", path, "--all", code=None) if "rule" in row]

    def expect_broken(self, path, rule):
        """The rule fires, and fails the check that its severity calls for."""
        found = self.rows("verify", path, "--strict", "--all", code=None)
        hits = [row for row in found if row.get("rule") == rule]
        assert hits, found
        assert all(hits[0][key] for key in ("file", "claim", "truth", "remedy"))
        severities = {row["severity"] for row in found}
        self.run("verify", path, "--deep", code=int("error" in severities))
        self.run("verify", path, "--strict", code=int(severities != {"advice"}))

    def rows(self, *args, **options):
        output = self.run(*args, "--format", "jsonl", **options).stdout
        return [json.loads(line) for line in output.split("\n") if line]

    def refusal(self, *args, code=1, **options):
        """The one line that a failing command prints."""
        lines = self.run(*args, "--quiet", code=code, **options).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]
