#!/usr/bin/env python3
"""Compares the library's public declarations with the list of those that are promised, tests/public_surface.txt.

It reads the headers as clang-format leaves them, and needs no compiler. With --update it rewrites the list.
"""

import argparse
import difflib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADING = "# The promised surface, by header. docs/api.md says how it may grow."
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/                  # comments
      | ^\#else\n.*?^\#endif                 # what only another build has
      | ^\#(?:\\\n|[^\n])*                    # a line for the preprocessor
      | R"\(.*?\)" | "(?:\\.|[^"\\])*"        # strings
      | \w[\w']* | '(?:\\.|[^'\\])*'          # a word or a number, then a character
      | \s+ | .""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
TYPE_HEAD = re.compile(r"(?:template <.*> )?(struct|class|enum class|enum) (?:\[\[\w+]] )?([\w:<>]+)( final)?( : .*)?$")
HINT = re.compile(r"LAKEKIT_INLINE|LAKEKIT_DETAIL_(ALWAYS_INLINE|COLD)")  # for the compiler, and no promise
INTERNAL_MACRO = re.compile(r"LAKEKIT_(DETAIL_\w+|INLINE|BODIES)\b")


@dataclass
class Declaration:
    text: str
    documented: bool
    members: list["Declaration"] | None = None

    def lines(self, indent: str = "") -> Iterator[str]:
        yield indent + self.text
        for member in self.members or []:
            yield from member.lines(indent + "  ")


@dataclass
class Reader:
    """Takes declarations from the front of a file, and passes over bodies and what is private."""

    tokens: Iterator[str]
    macros: list[str] = field(default_factory=list)

    def block(self) -> str:
        text, depth = "", 1
        for token in self.tokens:
            depth += (token == "{") - (token == "}")
            if depth == 0:
                break
            text += " " if token.startswith(("//", "/*")) else token
        return text

    def scope(self, visible: bool = True) -> list[Declaration]:
        found: list[Declaration] = []
        text, documented, brackets = "", False, 0
        for token in self.tokens:
            if token.startswith(("//", "/*")):
                documented |= token.startswith(("/// ", "/** "))
                continue
            if token.startswith("#"):
                self.macros += re.findall(r"^#define (LAKEKIT_\w+(?:\([^)]*\))?)", token)
                documented = False
                continue
            brackets += (token == "(") - (token == ")")
            head = " ".join(HINT.sub("", text).split()) if token in "{};:" else ""
            if token == "}":
                break
            if token == ":" and head in ("public", "protected", "private"):
                visible, text = head != "private", ""
            elif token == "{" and (brackets or head.endswith("=")):
                text += "{" + self.block() + "}"
            elif token in ("{", ";"):
                declared = self.braced(head, documented) if token == "{" else [Declaration(head, documented)]
                found += [one for one in declared if visible and one.text and "detail::" not in one.text]
                text, documented = "", False
            else:
                text += token
        return found

    def braced(self, head: str, documented: bool) -> list[Declaration]:
        if head in ("namespace lakekit", 'extern "C"'):
            return self.scope()
        kind = TYPE_HEAD.match(head)
        if kind and not kind[1].startswith("enum"):
            return [Declaration(head, documented, self.scope(visible=kind[1] == "struct"))]
        content = self.block()
        if kind:
            names = [" ".join(name.split()) for name in content.split(",") if name.strip()]
            return [Declaration(head, documented, [Declaration(name, True) for name in names])]
        signature = re.sub(r"(\)(?: noexcept)?) : .*", r"\1", head)  # a constructor's initializers go
        return [] if head.startswith("namespace") else [Declaration(signature, documented)]


def read(file: Path) -> tuple[list[Declaration], list[str]]:
    """What a file declares outside `detail`, without forward declarations, and its macros."""
    reader = Reader(iter(TOKEN.findall(file.read_text(encoding="utf-8"))))
    declarations = [one for one in reader.scope() if not re.fullmatch(r"(struct|class) \w+", one.text) or one.members]
    return declarations, [macro for macro in reader.macros if not INTERNAL_MACRO.match(macro)]


def surface_of(files: list[Path], faults: list[str]) -> list[str]:
    """Sorted, so that moving a declaration within its layer changes nothing. Members keep their order."""
    declarations: list[Declaration] = []
    macros: set[str] = set()
    for file in files:
        declared, defined = read(file)
        faults += [f"{file}: no /// comment on `{one.text}`" for one in declared if not one.documented]
        declarations += declared
        macros.update(defined)
    declarations.sort(key=lambda one: one.text)
    return [f"#define {macro}" for macro in sorted(macros)] + [line for one in declarations for line in one.lines()]


def stray_bodies(file: Path, surface: str) -> Iterator[str]:
    """A body outside `detail` must be a member's, or that of a function which a header declares."""
    for one in read(file)[0]:
        name = re.search(r"([\w:~]+|operator\W+)\(", one.text)
        head = TYPE_HEAD.match(one.text)
        named = head[2] if head else name[1] if name else one.text
        if "::" not in named and "::operator" not in one.text and f" {named}(" not in surface:
            yield f"{file}: `{named}` is in no header, so it belongs in lakekit::detail"


def survey(library: Path) -> tuple[list[str], list[str]]:
    """The lines of the list as the headers have it now, and the faults in the headers."""
    faults: list[str] = []
    lines = [HEADING, "", "[lakekit.h]", *surface_of([library / "lakekit.h"], faults)]
    for entry in sorted(library.glob("*.hpp")):
        headers = [library / name for name in re.findall(r'#include "lakekit/(api/.*)"', entry.read_text())]
        if headers:
            lines += ["", f"[{entry.name}]", *surface_of(headers, faults)]
    for file in sorted((library / "detail").rglob("*.hpp")):
        if "platform" in file.parts:  # it declares the system's own functions
            continue
        faults += [f"{file}: `{line}` is public, so it belongs in api/" for line in surface_of([file], [])]
    surface = "\n".join(lines)
    for file in sorted(library.rglob("*.inl")):
        faults += [] if "platform" in file.parts else stray_bodies(file, surface)
    return lines, faults


def differences(promised: list[str], actual: list[str]) -> Iterator[str]:
    for action, first, last, start, end in difflib.SequenceMatcher(None, promised, actual, False).get_opcodes():
        if action != "equal":
            yield from (f"gone or changed, which breaks programs: {line.strip()}" for line in promised[first:last])
            yield from (
                f"new; if it is meant for ever, run with --update: {line.strip()}" for line in actual[start:end]
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite the list from the headers")
    parser.add_argument("--library", type=Path, default=ROOT / "include" / "lakekit", help="the headers to read")
    options = parser.parse_args()
    promise = ROOT / "tests" / "public_surface.txt"
    lines, faults = survey(options.library)
    if options.update:
        promise.write_text("\n".join(lines) + "\n", encoding="utf-8")
    faults += differences(promise.read_text(encoding="utf-8").splitlines(), lines)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
