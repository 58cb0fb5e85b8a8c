#!/usr/bin/env python3
"""Builds lakekit for other platforms and compilers, and runs there what can be run. It installs what it needs."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from targets import HERE, ROOT, TARGETS, Toolchain, call, side_by_side

JOBS = str(os.cpu_count())
STRICT = ["-Wall", "-Wextra", "-Werror", "-fno-exceptions", f"-I{ROOT}/include"]
STEPS = sorted({step for target in TARGETS.values() for step in target.steps + target.quick_steps})


class Matrix:
    """Each step raises an error if it fails."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.native = str(options.lakekit.resolve())
        self.exchanging = {"native": shlex.quote(self.native)}

    def build(self, tools: Toolchain, *programs: str) -> None:
        tools.set_up(self.options.optimization)
        call("ninja", "-C", tools.folder, "-j", JOBS, "-k", 0, *programs)

    def command(self, tools: Toolchain) -> list[str]:
        name = "lakekit.exe" if tools.target.system == "windows" else "lakekit"
        self.build(tools, name)
        return [*tools.runner, str(tools.folder / name)]

    def link(self, tools: Toolchain) -> None:
        self.command(tools)

    def headers(self, tools: Toolchain, *flags: str) -> None:
        """A program compiles, header-only."""
        with tempfile.TemporaryDirectory() as scratch:
            source = ROOT / "examples" / ("elias_only.cpp" if self.options.quick else "database_mirror.cpp")
            flags += ("-include", "lakekit/lakekit.hpp", "-DLAKEKIT_WITH_GZIP=1", *tools.target.flags)
            call(*tools.cxx, "-std=c++20", *STRICT, f"-isystem{tools.root}", *flags, source, "-c", f"-o{scratch}/a.o")

    def warnings(self, tools: Toolchain) -> None:
        """Some warnings come only from the optimizer."""
        side_by_side(lambda standard: self.headers(tools, "-O2", standard), ["-std=c++20", "-std=c++23"])

    def windows_h(self, tools: Toolchain) -> None:
        """With all its macros, before the library and after it."""
        check = [*tools.cxx, "-std=c++20", *STRICT, f"-isystem{tools.root}", "-fsyntax-only", "-xc++", os.devnull]
        both = ["-includewindows.h", "-includelakekit/lakekit.hpp"]
        side_by_side(lambda flags: call(*check, *flags), [both, both[::-1]])

    def own_system(self, tools: Toolchain) -> None:
        """Also without the compilers' extensions, which is the code that MSVC would get."""
        flags = ["-std=c++20", *STRICT, "-DLAKEKIT_WITH_OS=0", "-DLAKEKIT_DETAIL_GNU=0", "-DLAKEKIT_WITH_ZSTD=0"]
        call(*tools.cxx, *flags, "-fsyntax-only", "-xc++", "-include", "lakekit/lakekit.hpp", os.devnull)
        program = tools.root / "own_system"
        call(*tools.cxx, *flags, ROOT / "examples/own_system.cpp", "-o", program)
        if "00000000000000000001.json" not in subprocess.check_output([program], text=True):
            raise ValueError("the program made no commit")
        needed = subprocess.check_output(["nm", "--undefined-only", program], text=True)
        if calls := re.findall(
            r"U (open|p?read|write|f?stat|getenv|getentropy|nanosleep|pthread_|.*clock3now)", needed
        ):
            raise ValueError(f"the program calls the system: {calls}")

    def tests(self, tools: Toolchain) -> None:
        units = self.options.units or (tools.target.quick_units if self.options.quick else [])
        suffix = ".exe" if tools.target.system == "windows" else ""
        self.build(tools, *([f"tests/test_{unit.replace('/', '_')}{suffix}" for unit in units] or ["unit_tests"]))
        meson = [tools.tools / "venv/bin/meson", "test", "-C", tools.folder, "--no-rebuild", "--print-errorlogs"]
        call(*meson, "--num-processes", JOBS, "--timeout-multiplier", 5, *units)

    def conformance(self, tools: Toolchain) -> None:
        command = self.command(tools)
        if self.options.corpus:
            call(self.options.corpus / "run.py", shlex.join(command), "--timeout", 300, "--jobs", JOBS)
        with tempfile.TemporaryDirectory() as scratch:
            cases = f"{scratch}/cases"
            call(self.native, "conformance", "generate", cases)
            checks = Path(cases, "checks.jsonl")  # these builds leave Brotli out
            kept = [line for line in checks.read_bytes().splitlines(keepends=True) if b"codec-brotli" not in line]
            checks.write_bytes(b"".join(kept))
            call(*command, "conformance", "run", cases, "--only", "vectors")
            # An emulated program cannot start itself, so this machine's runs the scans.
            for kind in [] if self.options.corpus else ["parquet", "delta"]:
                reader = ["--reader", shlex.join(command), "--timeout", "5m"]
                call(self.native, "conformance", "run", cases, "--only", kind, *reader)

    def exchange(self, tools: Toolchain) -> None:
        """Only notes the target: they exchange their tables at the end, each with all."""
        self.exchanging[tools.name] = shlex.join(self.command(tools))

    def future(self, tools: Toolchain) -> None:
        """The clock of a 32-bit system, after 2038."""
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "a.csv").write_text("a\n1\n")
            call("faketime", "2041-06-01", *self.command(tools), "write", f"{scratch}/t", f"{scratch}/a.csv")
            first = json.loads(next(Path(scratch).glob("t/_delta_log/*.json")).read_text().splitlines()[0])
            if time.gmtime(first["commitInfo"]["timestamp"] / 1000).tm_year != 2041:
                raise ValueError(f"a commit of 2041 has another date: {first}")

    def c_api(self, tools: Toolchain) -> None:
        self.build(tools, "liblakekit-0.dll")
        program = tools.folder / "c_api_structs.exe"
        source = ROOT / "tests/interop/c_api_structs.c"
        call(
            *tools.target.cc, "-std=c99", f"-I{ROOT}/include", source, tools.folder / "liblakekit.dll.a", "-o", program
        )
        for scenario in re.findall(r'\{"(\w+)", \1\}', source.read_text()):
            with tempfile.TemporaryDirectory() as scratch:
                if scenario == "repair":
                    call(*tools.runner, program, "three_commits", cwd=Path(scratch))
                    next(Path(scratch).glob("t/*.parquet")).unlink()
                call(*tools.runner, program, scenario, cwd=Path(scratch))

    def run(self, name: str, step: str) -> None:
        if name == "all":
            call(HERE / "exchange.py", *(f"{machine}={command}" for machine, command in self.exchanging.items()))
        else:
            getattr(self, step.replace("-", "_"))(Toolchain(name, self.options.work.resolve()))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"all by default: {', '.join(TARGETS)}")
    parser.add_argument("--quick", action="store_true", help="a few steps and unit tests, as in CI")
    parser.add_argument("--steps", nargs="+", default=[], choices=STEPS, help="in place of each target's own")
    parser.add_argument("--units", nargs="+", default=[], help="folders of tests/; all by default")
    parser.add_argument("--corpus", type=Path, help="a conformance corpus with a run.py, in place of lakekit's cases")
    parser.add_argument("--lakekit", type=Path, default=ROOT / "build/lakekit", help="this machine's command")
    parser.add_argument("--work", type=Path, default=ROOT / "build-cross", help="for the builds and their tools")
    parser.add_argument("--optimization", help="1 by default, and 0 with --quick")
    options = parser.parse_args()
    options.optimization = options.optimization or ("0" if options.quick else "1")
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {', '.join(sorted(unknown))}")
    return options


def main() -> int:
    options = parse_arguments()
    os.environ.update(WINEPREFIX=str(options.work.resolve() / "tools/wine"), WINEDEBUG="-all", LC_ALL="C.UTF-8")
    plan = [
        (name, step)
        for name in options.targets or TARGETS
        for step in options.steps or (TARGETS[name].quick_steps if options.quick else TARGETS[name].steps)
    ]
    if not plan:
        sys.exit("the quick cut has no step for these targets; name some with --steps")
    if any(step == "exchange" for _, step in plan):
        plan.append(("all", "exchange"))
    if any(step in ("exchange", "conformance") for _, step in plan) and not options.lakekit.exists():
        call(ROOT / "tools/quickstart")
    matrix, failures = Matrix(options), 0
    for name, step in plan:
        start, verdict = time.monotonic(), "passed"
        try:
            matrix.run(name, step)
        except (subprocess.CalledProcessError, ValueError) as error:
            print(error, file=sys.stderr)
            failures, verdict = failures + 1, "FAILED"
        print(f"{name}, {step}: {verdict} in {time.monotonic() - start:.0f} s", flush=True)
    print(f"{len(plan) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
