"""Holds whatever a command writes in any test to `verify --deep --strict`.

A test may start from a peer's table, or damage one on purpose, so only what the command adds is laid at its door.
"""

import os
from pathlib import Path

READING = {"verify", "info", "files", "history", "inspect", "conformance", "completions", "help"}
PRINTING = {"scan", "changes", "summarize"}
# These take in data files as they are.
ADOPTING = {"convert", "sync"}
OF_ADOPTED_FILES = {"delta.file.type-mapping", "delta.file.extra-column", "delta.partition.stored"}


def targets_of(args):
    """The arguments that may name something which the command writes."""
    words = [str(arg) for arg in args]
    if not words or words[0] in READING:
        return []
    if words[0] in PRINTING:
        return [words[at + 1] for at, word in enumerate(words[:-1]) if word == "--output"]
    return [word for word in words[1:] if word and not word.startswith("-") and "\0" not in word]


def is_table(target):
    return any(os.path.isdir(os.path.join(target, log)) for log in ("_delta_log", ".hoodie"))


def files_in(target):
    """Each file with what tells whether it was written anew."""
    if is_table(target):
        paths = [os.path.join(folder, name) for folder, _, names in os.walk(target) for name in names]
    else:
        paths = [target] if os.path.isfile(target) else []
    stamps = {}
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:  # a rival has removed it
            continue
        stamps[os.path.abspath(path)] = (status.st_ino, status.st_mtime_ns)
    return stamps


def is_checkable(target):
    if os.path.isfile(target):
        with open(target, "rb") as file:
            return file.read(4) == b"PAR1"
    return is_table(target)


class Referee:
    """Made before a command runs, and asked afterwards."""

    def __init__(self, args):
        self.verb = str(args[0]) if args else ""
        self.before = {target: files_in(target) for target in targets_of(args)}

    def is_ours(self, path):
        if self.verb not in ADOPTING or "_delta_log" in path:
            return True
        return os.path.isfile(path) and b"lakekit version" in Path(path).read_bytes()

    def faults(self, findings_of):
        new = set()
        written = []
        for target, before in self.before.items():
            changed = {path for path, stamp in files_in(target).items() if before.get(path) != stamp}
            new |= changed
            if changed or (self.verb == "sync" and os.path.isdir(target)):
                written.append(target)
        found = [row for target in written if new and is_checkable(target) for row in findings_of(target)]
        broken = [row for row in found if row["severity"] != "advice"]
        ours = [row for row in broken if os.path.abspath(row["file"]) in new and self.is_ours(row["file"])]
        inherited = [row for row in broken if row not in ours]
        if any(row["severity"] == "error" for row in inherited):
            return []
        excused = {row["rule"] for row in inherited if row["rule"].startswith("delta.")}
        excused |= OF_ADOPTED_FILES if self.verb in ADOPTING else set()
        return [f"{row['rule']}: {row['problem']}" for row in ours if row["rule"] not in excused]
