"""The headers declare what tests/public_surface.txt promises, and nothing else."""

import shutil
import subprocess
import sys

import pytest
from harness import ROOT


def check(*flags):
    argv = [sys.executable, ROOT / "tools/check_surface.py", *flags]
    return subprocess.run(argv, capture_output=True, text=True, check=False)


def test_the_surface_is_as_promised():
    done = check()
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "file, old, new, words",
    [
        ("api/core/units.hpp", "std::string format_size(", "std::string size_text(", "gone or changed"),
        ("api/core/resources.hpp", "unsigned threads = 1;", "int threads = 1;", "unsigned threads"),
        ("api/storage/storage.hpp", "virtual Timestamp now();", "virtual Timestamp now() = 0;", "gone or changed"),
        ("detail/core/uuid.hpp", "namespace lakekit::detail {", "namespace lakekit {", "belongs in api/"),
        ("detail/core/uuid.inl", "namespace lakekit::detail {", "namespace lakekit {", "belongs in lakekit::detail"),
    ],
)
def test_a_change_is_caught(tmp_path, file, old, new, words):
    library = shutil.copytree(ROOT / "include/lakekit", tmp_path / "lakekit")
    (library / file).write_text((library / file).read_text().replace(old, new))
    done = check("--library", library)
    assert done.returncode == 1
    assert words in done.stderr
