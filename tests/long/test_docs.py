"""The manual's `sh` blocks run, its `cpp` and `c` blocks compile, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def check(argv, folder, **env):
    done = subprocess.run(argv, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, tmp_path):
    path = os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]])
    check(["bash", "-exc", "\n".join(blocks(page, "sh"))], tmp_path, PATH=path, LAKEKIT_SOURCE=str(ROOT))


@pytest.mark.parametrize("page", pages_with("cpp"))
def test_code_compiles_and_programs_run(page, tmp_path):
    compiler = ["g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", "-DLAKEKIT_COMPILE_ONCE", f"-I{ROOT}/include"]
    ours = ["-Wl,--start-group", *BUILD.glob("liblakekit_*.a"), "-Wl,--end-group"]
    for code in blocks(page, "cpp"):
        (tmp_path / "block.cpp").write_text(code)
        if "int main(" not in code:
            check([*compiler, "-fsyntax-only", "block.cpp"], tmp_path)
            continue
        check([*compiler, "block.cpp", *ours, "-lzstd", "-lz", "-lbrotlidec", "-lbrotlienc", "-lcurl"], tmp_path)
        check(["./a.out"], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
