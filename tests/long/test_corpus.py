"""Files and tables that other projects wrote. They are not part of lakekit, and lie beside the checkout."""

import shlex
import subprocess
import sys

import pytest
from harness import ROOT, missing

RUNNER = ROOT.parent / "shared" / "conformance" / "run.py"


@pytest.mark.parametrize("tag", ["parquet", "delta", "hudi"])
def test_every_case_passes(lakekit, tag):
    if not RUNNER.exists():
        missing("the conformance corpus")
    argv = [sys.executable, RUNNER, shlex.join(lakekit.argv), "--tag", tag, "--timeout", "300"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
