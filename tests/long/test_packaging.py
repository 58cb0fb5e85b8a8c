"""Every way to take lakekit in builds and runs the README's program, from a folder outside the checkout."""

import os
import re
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, missing

STRICT = ["-std=c++20", "-Wall", "-Wextra", "-Werror"]
PROGRAM = re.search(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]


def run(folder, *argv, **env):
    if not shutil.which(argv[0]):
        missing(argv[0])
    done = subprocess.run(argv, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path, lakekit):
    """A folder with main.cpp. By the end of the test, `app` must have been built somewhere in it."""
    (tmp_path / "main.cpp").write_text(PROGRAM)
    yield tmp_path
    [app] = tmp_path.rglob("app")
    assert run(tmp_path, app) == "roof 31.5\n"
    assert lakekit.run("scan", tmp_path / "readings", "--count").stdout == "2\n"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    run(root, "meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", root)
    [config] = root.rglob("lakekit.pc")
    return config.parents[2]


def build_with_cmake(project, way_in, target, *options):
    (project / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.18)\nproject(app CXX)\n{way_in}\n"
        f"add_executable(app main.cpp)\ntarget_link_libraries(app PRIVATE {target})\n"
    )
    run(project, "cmake", "-B", "out", "-G", "Ninja", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", *options)
    run(project, "cmake", "--build", "out")


def build_with_meson(project, dependency):
    (project / "meson.build").write_text(
        "project('app', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=plain', 'warning_level=2'])\n"
        f"executable('app', 'main.cpp', dependencies: dependency('{dependency}', fallback: 'lakekit'))\n"
    )
    run(project, "meson", "setup", "out", "--werror", "--force-fallback-for=lakekit")
    run(project, "meson", "compile", "-C", "out")


@pytest.mark.parametrize(("compiler", "flags"), [("g++", []), ("clang++", ["-fno-exceptions", "-fno-rtti"])])
def test_the_single_header_from_two_source_files(project, compiler, flags):
    shutil.copy(ROOT / "single_include/lakekit.hpp", project)
    (project / "main.cpp").write_text(PROGRAM.replace("<lakekit/lakekit.hpp>", '"lakekit.hpp"'))
    (project / "other.cpp").write_text('#include "lakekit.hpp"\nbool ok() { return bool(lakekit::parse_size("1")); }\n')
    run(project, compiler, *STRICT, *flags, "main.cpp", "other.cpp", "-lzstd", "-o", "app")


def test_an_installation_through_pkg_config(project, installed):
    ask = ["pkg-config", f"--define-variable=prefix={installed}", "--cflags", "--libs", "lakekit"]
    flags = run(project, *ask, PKG_CONFIG_PATH=str(installed / "share/pkgconfig")).split()
    run(project, "g++", *STRICT, "-fno-exceptions", "-fno-rtti", "main.cpp", *flags, "-o", "app")
    assert run(project, installed / "bin/lakekit", "--version").startswith("lakekit ")


def test_an_installation_through_cmake(project, installed):
    options = [f"-DCMAKE_PREFIX_PATH={installed}", "-DCMAKE_CXX_COMPILER=clang++"]
    build_with_cmake(project, "find_package(lakekit 0.1 REQUIRED)", "lakekit::lakekit", *options)


def test_cmake_fetches_it_from_git_and_compiles_it_once(project):
    commit = run(ROOT, "git", "rev-parse", "HEAD").strip()
    fetch = f"FetchContent_Declare(lakekit GIT_REPOSITORY {ROOT.as_uri()} GIT_TAG {commit})"
    way_in = f"include(FetchContent)\n{fetch}\nFetchContent_MakeAvailable(lakekit)"
    build_with_cmake(project, way_in, "lakekit::compiled", "-DCMAKE_CXX_COMPILER=clang++")


def test_meson_fetches_it_from_git(project):
    (project / "subprojects").mkdir()
    (project / "subprojects/lakekit.wrap").write_text(f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = HEAD\n")
    build_with_meson(project, "lakekit")


def test_a_release_archive_as_a_subproject_compiled_once(project):
    run(ROOT, "meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty", "--formats", "gztar")
    (project / "subprojects").mkdir()
    run(project / "subprojects", "tar", "xf", max((BUILD / "meson-dist").glob("*.tar.gz")))
    next((project / "subprojects").iterdir()).rename(project / "subprojects/lakekit")
    build_with_meson(project, "lakekit-compiled")


def test_the_codecs_alone_need_no_library(tmp_path):
    run(tmp_path, "g++", *STRICT, f"-I{ROOT}/include", ROOT / "examples/elias_only.cpp", "-o", "app")
    assert run(tmp_path, tmp_path / "app").endswith("whole\n")
