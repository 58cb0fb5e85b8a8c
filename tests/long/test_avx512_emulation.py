"""The AVX-512 kernels are checked on any x86-64 machine with AVX2, by emulating their intrinsics."""

import platform
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, missing


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernels are compiled only for x86-64")
def test_avx512_kernels_agree_with_plain_loops(tmp_path):
    if not Path("/usr/include/simde/x86/avx512.h").exists():
        missing("libsimde-dev")
    program = tmp_path / "avx512_emulated"
    flags = ["-std=c++20", "-march=haswell", "-Wno-psabi", f"-I{ROOT}/include", f"-I{ROOT}/tests"]
    subprocess.run(["g++", *flags, ROOT / "tests/codec/simd/avx512_emulated.cpp", "-o", program], check=True)
    done = subprocess.run([program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "1 passed" in done.stdout
