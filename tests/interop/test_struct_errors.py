"""A mistake in LAKEKIT_FIELDS gives one short error that names the member."""

import os
import subprocess

import pytest
from harness import ROOT

PROGRAM = """
#include <lakekit/api/data/structs.hpp>
struct Inner {{ int x; }};
struct Row {{ int id; float celsius; const char* label; Inner inner; unsigned bits : 3; }};
{fields}
int main() {{
  const std::vector<Row> rows(1);
  lakekit::StructSource source(rows);
  return lakekit::read_structs<Row>(source) ? 0 : 1;
}}
"""


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("LAKEKIT_FIELDS(Row, id, celcius)", ["misspelt", "celcius"]),
        ("LAKEKIT_FIELDS(Row, bits, id)", ["bit-field", "bits"]),
        ("LAKEKIT_FIELDS(Row, id, label)", ["cannot store", "Row::label"]),
        ("LAKEKIT_FIELDS(Row, inner, id)", ["its own LAKEKIT_FIELDS", "Row::inner"]),
        ("", ["name the struct's members", "Row"]),
    ],
)
def test_one_readable_error(fields, words):
    flags = ["-std=c++20", "-fsyntax-only", "-DLAKEKIT_COMPILE_ONCE", f"-I{ROOT}/include", "-xc++", "-"]
    compiler = os.environ.get("CXX", "c++").split()
    done = subprocess.run([*compiler, *flags], input=PROGRAM.format(fields=fields), capture_output=True, text=True)
    assert done.stderr.count("error:") == 1, done.stderr
    assert len(done.stderr.splitlines()) < 50, done.stderr
    assert [word for word in words if word not in done.stderr] == [], done.stderr
