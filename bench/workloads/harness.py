"""Timing, and the shape of a result."""

import json
import math
import os
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

Action = Callable[[], object]
OURS = "lakekit"
NO_TARGET = 0.0
RUST = "Rust parquet"
RUST_PEER = Path(__file__).resolve().parents[1] / "rust_peer" / "Cargo.toml"


def cpu_time() -> float:
    """Of this process and of the commands that it has waited for."""
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + commands.ru_utime + commands.ru_stime


@dataclass(frozen=True)
class Row:
    """One line of the report. `ratio` is above 1 where lakekit is better."""

    workload: str
    data: str
    ours: str
    peer: str
    theirs: str
    ratio: float
    target: float
    note: str = ""


@dataclass(frozen=True)
class Bench:
    """What a workload needs to know about this run."""

    build: Path
    data: Path
    scratch: Path
    datasets: list[str]
    runs: int
    check: bool
    cores: set[int]
    clock: Callable[[], float] = time.perf_counter

    def lakekit(self, *args: object, every_core: bool = False) -> str:
        pinned = os.sched_getaffinity(0)
        if every_core:
            os.sched_setaffinity(0, self.cores)
        argv = [str(self.build / "lakekit"), *map(str, args), "--quiet"]
        done = subprocess.run(argv, capture_output=True, text=True, check=False)
        os.sched_setaffinity(0, pinned)
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(argv)}: {done.stderr}")
        return done.stdout

    def program(self, target: str) -> Path:
        """Builds a program that is not built by default."""
        subprocess.run(["ninja", "-C", self.build, target], stdout=subprocess.DEVNULL, check=True)
        return self.build / target

    def rust(self, *args: object) -> Action:
        """A run of bench/rust_peer, which is built first."""
        target = Path(os.environ.get("CARGO_TARGET_DIR", self.build / "cargo"))
        build = ["cargo", "build", "--quiet", "--release", f"--manifest-path={RUST_PEER}", f"--target-dir={target}"]
        subprocess.run(build, check=True)
        argv = [str(target / "release" / "rust_peer"), *map(str, args)]
        return partial(subprocess.run, argv, stdout=subprocess.DEVNULL, check=True)

    def record(self, *args: object) -> Any:
        return json.loads(self.lakekit(*args, "--format", "jsonl"))

    def fresh(self, name: str, copy_of: Path | None = None) -> Path:
        """A scratch path with nothing there, or with a copy of a folder."""
        path = self.scratch / name
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if copy_of:
            shutil.copytree(copy_of, path)
        os.sync()  # so that a timed commit does not pay for earlier writes
        return path

    def against(
        self, ours: Action, peers: Mapping[str, Action], before: Callable[[str], object] | None = None
    ) -> tuple[float, tuple[str, float]]:
        """lakekit's least time, and the fastest peer with its own. `before` is given `OURS` or the name of a peer.

        They take turns, so that a slow spell of the machine falls on all of them. A turn is up to three runs, since a
        peer's allocator is at its best only on a repeat. There are `runs` rounds, and more while they are quick. After
        the first, a peer far behind the best one drops out.
        """
        actions = {OURS: ours, **peers}
        best = dict.fromkeys(actions, math.inf)
        started, rounds = time.perf_counter(), 0
        while rounds < self.runs or time.perf_counter() - started < 2:
            best_peer = min(best[name] for name in peers)
            for name, action in actions.items():
                if name == OURS or best[name] <= (2 if rounds == 1 else 1.5) * best_peer:
                    best[name] = min(best[name], self.turn(action, partial(before, name) if before else None))
            rounds += 1
        return best.pop(OURS), min(best.items(), key=lambda entry: entry[1])

    def turn(self, action: Action, before: Action | None) -> float:
        times: list[float] = []
        while len(times) < 3 and sum(times) < 1:
            if before:
                before()
            start = self.clock()
            action()
            times.append(self.clock() - start)
        return min(times)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.2f} MB"


def timed_row(workload: str, data: str, ours: float, peer: tuple[str, float], target: float, note: str = "") -> Row:
    return Row(workload, data, milliseconds(ours), peer[0], milliseconds(peer[1]), peer[1] / ours, target, note)


def size_row(workload: str, data: str, ours: int, peer: tuple[str, int], target: float) -> Row:
    return Row(workload, data, megabytes(ours), peer[0], megabytes(peer[1]), peer[1] / ours, target)


def with_mean(group: str, target: float, rows: Iterable[Row]) -> Iterator[Row]:
    """The rows, and then the geometric mean of those that are times."""
    ratios = []
    for row in rows:
        ratios += [row.ratio] if row.ours.endswith(" ms") else []
        yield row
    if ratios:
        yield Row(f"**{group}, geometric mean**", "", "", "", "", statistics.geometric_mean(ratios), target)


def agree(what: str, *answers: object) -> None:
    if any(answer != answers[0] for answer in answers):
        raise RuntimeError(f"{what}: the answers differ: {answers}")


def bytes_in(path: Path, pattern: str = "*.parquet") -> int:
    return path.stat().st_size if path.is_file() else sum(file.stat().st_size for file in path.rglob(pattern))
