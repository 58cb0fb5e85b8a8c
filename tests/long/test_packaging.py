"""Every way to take lakekit in builds and runs a program, from a folder outside the checkout."""

import os
import re
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, missing, peer

STRICT = ["-std=c++20", "-Wall", "-Wextra", "-Werror"]
PROGRAM = re.search(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]

# The README's program with only its logging half, which compiles four times as fast.
LOGGER = re.sub(
    r"\n  LAKEKIT_TRY\(auto table.*?(?=  return \{\};)", '  std::puts("roof 31.5");\n', PROGRAM, flags=re.DOTALL
).replace("lakekit/lakekit.hpp", "lakekit/append.hpp")


def run(folder, *argv, **env):
    if not shutil.which(argv[0]):
        missing(argv[0])
    done = subprocess.run(argv, cwd=folder, env={**os.environ, **env}, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path, lakekit):
    """A folder with main.cpp. By the end of the test, `app` must have been built somewhere in it."""
    (tmp_path / "main.cpp").write_text(LOGGER)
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


def build_with_meson(project, dependency, *options):
    (project / "meson.build").write_text(
        "project('app', 'cpp', default_options: ['cpp_std=c++20', 'buildtype=plain', 'warning_level=2'])\n"
        f"executable('app', 'main.cpp', dependencies: dependency('{dependency}', fallback: 'lakekit'))\n"
    )
    run(project, "meson", "setup", "out", "--werror", "--force-fallback-for=lakekit", *options)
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
    (project / "main.cpp").write_text(PROGRAM)
    commit = run(ROOT, "git", "rev-parse", "HEAD").strip()
    fetch = f"FetchContent_Declare(lakekit GIT_REPOSITORY {ROOT.as_uri()} GIT_TAG {commit})"
    way_in = f"include(FetchContent)\n{fetch}\nFetchContent_MakeAvailable(lakekit)"
    build_with_cmake(project, way_in, "lakekit::compiled", "-DCMAKE_CXX_COMPILER=clang++")


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_c_program_through_cmake(tmp_path, request, is_installed):
    way_in = f"add_subdirectory({ROOT} lakekit)"
    if is_installed:
        way_in = f"find_package(lakekit 0.1 REQUIRED PATHS {request.getfixturevalue('installed')})"
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.18)\nproject(app C CXX)\n{way_in}\n"
        f"add_executable(app {ROOT}/examples/sensor_logger.c)\ntarget_link_libraries(app PRIVATE lakekit::c m)\n"
    )
    run(tmp_path, "cmake", "-B", "out", "-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++", "-DCMAKE_C_COMPILER=clang")
    run(tmp_path, "cmake", "--build", "out")
    assert "1000 readings" in run(tmp_path, tmp_path / "out/app", "table", "lake", "1")


def test_meson_fetches_it_from_git(project):
    (project / "subprojects").mkdir()
    (project / "subprojects/lakekit.wrap").write_text(f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = HEAD\n")
    build_with_meson(project, "lakekit")


def test_a_release_archive_as_a_subproject_compiled_once(project, monkeypatch):
    (project / "main.cpp").write_text(PROGRAM)
    run(ROOT, "meson", "dist", "-C", BUILD, "--no-tests", "--allow-dirty", "--formats", "gztar")
    (project / "subprojects").mkdir()
    run(project / "subprojects", "tar", "xf", max((BUILD / "meson-dist").glob("*.tar.gz")))
    next((project / "subprojects").iterdir()).rename(project / "subprojects/lakekit")
    monkeypatch.setenv("CXX", "clang++")
    build_with_meson(project, "lakekit-compiled")


def test_the_codecs_alone_need_no_library(tmp_path):
    run(tmp_path, "g++", *STRICT, f"-I{ROOT}/include", ROOT / "examples/elias_only.cpp", "-o", "app")
    assert run(tmp_path, tmp_path / "app").endswith("whole\n")


@pytest.fixture
def hidden_zstd(tmp_path):
    """A compiler flag with which including zstd.h is an error."""
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden/zstd.h").write_text("#error zstd is not installed\n")
    return f"-I{tmp_path}/hidden"


def codecs_in(*files):
    read_metadata = peer("pyarrow.parquet").read_metadata
    return {read_metadata(file).row_group(0).column(0).compression for file in files}


@pytest.mark.parametrize(("entry", "program"), [("parquet_writer", "parquet_logger"), ("append", "append_logger")])
def test_a_small_single_header_needs_only_xxhash(tmp_path, hidden_zstd, entry, program):
    run(tmp_path, ROOT / "tools/amalgamate.py", "--folder", tmp_path)
    source = (ROOT / f"bench/footprint/{program}.cpp").read_text()
    (tmp_path / "main.cpp").write_text(source.replace(f"<lakekit/{entry}.hpp>", f'"lakekit_{entry}.hpp"'))
    run(tmp_path, "g++", *STRICT, "-DLAKEKIT_WITH_ZSTD=0", hidden_zstd, "main.cpp", "-o", "app")
    run(tmp_path, tmp_path / "app", "out.parquet" if entry == "parquet_writer" else "table")
    [file] = tmp_path.rglob("*.parquet")
    assert codecs_in(file) == {"SNAPPY"}
    assert peer("pyarrow.parquet").read_table(file).num_rows == 100


def test_a_stale_single_header_is_noticed(tmp_path):
    amalgamate = [ROOT / "tools/amalgamate.py", "--folder", tmp_path]
    run(tmp_path, *amalgamate)
    run(tmp_path, *amalgamate, "--check")
    (tmp_path / "lakekit_append.hpp").write_text("")
    done = subprocess.run([*amalgamate, "--check"], capture_output=True, text=True)
    assert done.returncode == 1 and "lakekit_append.hpp is stale" in done.stderr


def test_meson_leaves_zstd_out(tmp_path, hidden_zstd):
    shutil.copy(ROOT / "bench/footprint/parquet_logger.cpp", tmp_path / "main.cpp")
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/lakekit").symlink_to(ROOT)
    build_with_meson(tmp_path, "lakekit", "-Dlakekit:zstd=false", f"-Dcpp_args={hidden_zstd}")
    assert "libzstd" not in (tmp_path / "out/build.ninja").read_text()
    run(tmp_path, tmp_path / "out/app", "out.parquet")
    assert codecs_in(tmp_path / "out.parquet") == {"SNAPPY"}


def test_cmake_leaves_zstd_out_and_tables_are_still_shared(tmp_path, hidden_zstd, lakekit):
    shutil.copy(ROOT / "tests/long/programs/without_zstd.cpp", tmp_path / "main.cpp")
    way_in = f"add_subdirectory({ROOT} lakekit)\nadd_compile_options({hidden_zstd})"
    build_with_cmake(tmp_path, way_in, "lakekit::lakekit", "-DLAKEKIT_WITH_ZSTD=OFF", "-DCMAKE_CXX_COMPILER=clang++")
    assert "libzstd" not in (tmp_path / "out/build.ninja").read_text()
    table = tmp_path / "table"

    def app(verb):
        return run(tmp_path, tmp_path / "out/app", verb, table)

    for _ in range(30):
        assert app("append") == ""
    assert codecs_in(*table.rglob("*.parquet")) == {"SNAPPY"}

    # An index with zstd in it is passed over, and one without serves both builds.
    lakekit.run("index", table)
    assert app("sum") == "90\n"
    shutil.rmtree(table / "_lakekit")
    assert app("index") == ""
    assert app("sum") == "90\n"
    [index] = table.glob("_lakekit/*.index")
    assert b"\x28\xb5\x2f\xfd" not in index.read_bytes()
    lakekit.run("inspect", index)

    shutil.copytree(table, tmp_path / "before")
    lakekit.run("optimize", table)
    assert "LAKEKIT_WITH_ZSTD=1" in app("sum")

    # A build with zstd keeps to the table's codec, in checkpoints too.
    table = tmp_path / "before"
    lakekit.run("alter", table, "--property", "delta.parquet.compression.codec=snappy")
    lakekit.run("optimize", table)
    lakekit.run("checkpoint", table)
    assert codecs_in(*table.rglob("*.parquet")) == {"SNAPPY"}
    assert app("sum") == "90\n"
