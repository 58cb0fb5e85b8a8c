"""Runs clang-tidy on all the C++ of a configured build folder."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]


def commands(build: Path) -> list[list[str]]:
    """The library is checked once, header-only, which is far quicker than a folder at a time."""
    opt_ins = [f"-DLAKEKIT_WITH_{name}=1" for name in ("GZIP", "BROTLI", "S3")]
    library = [*TIDY, "include/lakekit/lakekit.hpp", "--", "-std=c++20", "-Iinclude", *opt_ins]
    entries = json.loads((build / "compile_commands.json").read_text())
    files = {str((build / entry["file"]).resolve()) for entry in entries if not entry["file"].startswith("lakekit_")}
    return [library, *([*TIDY, "-p", str(build), file] for file in sorted(files))]


def passes(command: list[str]) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout, done.stderr, flush=True)
    return done.returncode == 0


def main() -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(passes, commands(Path(sys.argv[1]).resolve())))
    print(f"clang-tidy: {outcomes.count(False)} of {len(outcomes)} translation units have findings")
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
