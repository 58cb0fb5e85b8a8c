#!/usr/bin/env python3
"""Runs the built unit tests and the pytest suite side by side, and adds up their results."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

TESTS = Path(__file__).resolve().parent
SECONDS_CAP = 1800


def run(argv, env):
    try:
        return subprocess.run(
            argv,
            cwd=TESTS,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=SECONDS_CAP,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(argv, 1, f"no end after {SECONDS_CAP} s")


def run_doctest(argv, env):
    done = run(argv, env)
    counts = re.search(r"test cases: +\d+ \| +(\d+) passed \| +(\d+) failed", done.stdout)
    return done, Counter(passed=int(counts[1]), failed=int(counts[2])) if counts else Counter()


def run_pytest(file, env):
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.xml"
        options = [
            "-q",
            "-rs",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            f"--junitxml={report}",
            f"--basetemp={scratch}/tmp",
        ]
        done = run([sys.executable, "-m", "pytest", *options, str(file)], env)
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    tally = Counter()
    for case in cases:
        marks = {child.tag for child in case}
        tally["failed" if marks & {"failure", "error"} else "skipped" if "skipped" in marks else "passed"] += 1
    if done.returncode == 5 and tally["skipped"]:  # pytest's code for a file that was skipped whole
        done.returncode = 0
    return done, tally


def report(name, runner, target, env):
    start = time.monotonic()
    done, tally = runner(target, env)
    if done.returncode != 0 or not tally.total():
        tally["failed"] = max(tally["failed"], 1)
    details = done.stdout if tally["failed"] or tally["skipped"] else ""
    verdict = "FAILED" if tally["failed"] else "ok"
    print(f"{details}{verdict:6} {name}: {tally['passed']} passed in {time.monotonic() - start:.1f} s", flush=True)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--no-unit", action="store_true", help="leave out the C++ tests")
    parser.add_argument("--python", nargs="*", type=Path, help="these pytest files, not those in interop/")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count(), 4))
    options = parser.parse_args()
    build = options.build.resolve()
    env = {**os.environ, "LAKEKIT": str(build / "lakekit"), "LAKEKIT_BUILD": str(build)}

    files = sorted(TESTS.glob("interop/test_*.py")) if options.python is None else options.python
    jobs = [(str(file.resolve().relative_to(TESTS)), run_pytest, file.resolve()) for file in files]
    if not options.no_unit:
        programs = json.loads((build / "meson-info" / "intro-tests.json").read_text())
        jobs += [(program["name"], run_doctest, program["cmd"]) for program in programs]
    with ThreadPoolExecutor(options.jobs) as pool:
        total = sum(pool.map(lambda job: report(*job, env), jobs), Counter())
    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    sys.exit(1 if total["failed"] or not total["passed"] else 0)


if __name__ == "__main__":
    main()
