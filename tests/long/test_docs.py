"""The manual's `sh` blocks run, its `cpp` and `c` blocks compile, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT, build_c_program, peer

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language) and page != TUTORIAL]


def check(argv, folder, **env):
    done = subprocess.run(argv, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_commands(commands, folder):
    path = os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]])
    return check(["bash", "-exc", commands], folder, PATH=path, LAKEKIT_SOURCE=str(ROOT))


def compile_cpp(source):
    """Gives the program, beside its source, if the source has a `main`."""
    compiler = ["g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", "-DLAKEKIT_COMPILE_ONCE", f"-I{ROOT}/include"]
    if "int main(" not in source.read_text():
        check([*compiler, "-fsyntax-only", source], source.parent)
        return None
    ours = ["-Wl,--start-group", *BUILD.glob("liblakekit_*.a"), "-Wl,--end-group"]
    theirs = ["-lzstd", "-lz", "-lbrotlidec", "-lbrotlienc", "-lcurl"]
    check([*compiler, source, *ours, *theirs, "-o", source.stem], source.parent)
    return source.with_suffix("")


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, tmp_path):
    run_commands("\n".join(blocks(page, "sh")), tmp_path)


@pytest.mark.parametrize("page", pages_with("cpp"))
def test_code_compiles_and_programs_run(page, tmp_path):
    for code in blocks(page, "cpp"):
        (tmp_path / "block.cpp").write_text(code)
        if program := compile_cpp(tmp_path / "block.cpp"):
            check([program], tmp_path)


@pytest.mark.parametrize("page", pages_with("c"))
def test_c_programs_run(page, tmp_path):
    for code in blocks(page, "c"):
        (tmp_path / "block.c").write_text(code)
        check([build_c_program(tmp_path / "block.c", tmp_path)], tmp_path)


def test_the_tutorial_prints_what_it_says(tmp_path):
    """Its programs are saved under the names in their first lines, and each `sh` block prints the next `text` block."""
    peer("deltalake")
    for code in blocks(TUTORIAL, "cpp"):
        source = tmp_path / code.splitlines()[0].removeprefix("// ")
        source.write_text(code)
        if source.suffix == ".cpp":
            compile_cpp(source)
    for commands, printed in zip(blocks(TUTORIAL, "sh"), blocks(TUTORIAL, "text"), strict=True):
        assert run_commands(commands, tmp_path) == printed, commands


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
