"""The platforms, and how each is built for on Debian."""

import atexit
import functools
import os
import platform
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@dataclass(frozen=True)
class Target:
    """Commands may name `{tools}`, the folder of what is installed for these checks alone."""

    cxx: list[str]
    steps: list[str]
    quick_steps: list[str] = field(default_factory=list)
    quick_units: list[str] = field(default_factory=lambda: ["storage"])
    cc: list[str] = field(default_factory=list)
    """Empty if the target takes this machine's zstd and zlib."""
    ar: list[str] = field(default_factory=lambda: ["ar"])
    system: str = "linux"
    cpu: str = platform.machine()
    runner: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    debian: list[str] = field(default_factory=list)
    conda: list[str] = field(default_factory=list)


EVERYTHING = ["tests", "conformance", "exchange"]
ZIG = ["{tools}/venv/bin/python", "-m", "ziglang"]


def arm(triple: str, cpu: str, steps: list[str], quick_steps: list[str]) -> Target:
    return Target(
        [f"{triple}-g++"],
        steps,
        quick_steps,
        quick_units=["codec", "codec/simd", "parquet/write", "storage"],
        cc=[f"{triple}-gcc"],
        ar=[f"{triple}-ar"],
        cpu=cpu,
        runner=[f"qemu-{cpu}"],
        flags=["-U_FILE_OFFSET_BITS"],  # meson sets it, and a user's build may not
        link_flags=["-static"],
        debian=[f"g++-{triple}", "qemu-user", "faketime"],
    )


def zig(triple: str, system: str, steps: list[str], quick_steps: list[str], **rest: Any) -> Target:
    cxx, cc = ([*ZIG, driver, "-target", triple, "-g0", "-fno-sanitize=undefined"] for driver in ("c++", "cc"))
    return Target(cxx, steps, quick_steps, cc=cc, ar=[*ZIG, "ar"], system=system, cpu=triple.split("-")[0], **rest)


TARGETS = {
    "aarch64": arm("aarch64-linux-gnu", "aarch64", EVERYTHING, ["tests"]),
    "armv7": arm("arm-linux-gnueabihf", "arm", [*EVERYTHING, "future"], []),
    "windows": Target(
        ["x86_64-w64-mingw32-g++-posix"],
        [*EVERYTHING, "c-api", "windows-h"],
        ["windows-h", "tests"],
        cc=["x86_64-w64-mingw32-gcc-posix"],
        ar=["x86_64-w64-mingw32-ar"],
        system="windows",
        runner=["wine"],
        flags=["-Wa,-mbig-obj"],
        link_flags=["-static"],
        debian=["g++-mingw-w64-x86-64-posix", "wine", "wine64"],
    ),
    "wasi": zig(
        "wasm32-wasi",
        "wasi",
        EVERYTHING,
        ["headers", "tests"],
        runner=["{tools}/venv/bin/python", str(HERE / "run_wasi.py")],
        link_flags=["-Wl,-z,stack-size=8388608"],
    ),
    "macos": zig("aarch64-macos", "darwin", ["link"], ["headers"], link_flags=[f"-L{HERE}"]),
    "musl": zig(f"{platform.machine()}-linux-musl", "linux", ["conformance", "exchange"], []),
    "libc++": Target(["clang++", "-stdlib=libc++"], ["tests"], debian=["clang", "libc++-dev", "libc++abi-dev"]),
    "no-system": Target(["g++"], ["own-system"], ["own-system"]),
    "newest-gcc": Target(["{tools}/conda/bin/g++"], ["warnings"], conda=["gxx", "clangxx"]),
    "newest-clang": Target(["{tools}/conda/bin/clang++"], ["warnings"], conda=["gxx", "clangxx"]),
}


def call(*argv: object, cwd: Path | None = None) -> None:
    """Says nothing unless it fails."""
    done = subprocess.run([*map(str, argv)], cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if done.returncode != 0:
        sys.stderr.buffer.write(done.stdout)
        raise subprocess.CalledProcessError(done.returncode, done.args)


def side_by_side(job: Callable[[Any], None], arguments: list[Any]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(job, arguments))


@functools.cache
def start_wine() -> None:
    """Else the first program would start Wine's services, which then hold its output open for as long as they run."""
    atexit.register(subprocess.run, ["wineserver", "--kill"], check=False)
    Path(os.environ["WINEPREFIX"]).mkdir(exist_ok=True)
    for argv in (["wineserver", "--persistent"], ["wine", "wineboot"]):
        subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


class Toolchain:
    """A target, with everything installed that it needs."""

    def __init__(self, name: str, work: Path) -> None:
        self.name = name
        self.target = TARGETS[name]
        self.tools = work / "tools"
        self.folder = work / name
        self.root = work / "roots" / name
        self.cxx = self.located(self.target.cxx)
        self.runner = self.located(self.target.runner)
        self.install()
        if self.runner == ["wine"]:
            start_wine()

    def located(self, command: list[str]) -> list[str]:
        return [word.format(tools=self.tools) for word in command]

    def install(self) -> None:
        call(ROOT / "tools/install-packages", "doctest-dev", "python3-venv", *self.target.debian)
        if not (self.tools / "venv/bin/meson").exists():  # Debian's meson does not know zig's linker
            call(sys.executable, "-m", "venv", self.tools / "venv")
            call(self.tools / "venv/bin/pip", "install", "-r", HERE / "requirements.txt")
        if self.target.conda and not (self.tools / "conda").exists():
            if not shutil.which("micromamba"):
                sys.exit(f"{self.name} comes from conda-forge; install micromamba")
            call("micromamba", "create", "-y", "-p", self.tools / "conda", "-c", "conda-forge", *self.target.conda)
        (self.root / "pkgconfig").mkdir(parents=True, exist_ok=True)
        (self.root / "doctest").mkdir(exist_ok=True)
        for header in ("xxhash.h", "doctest/doctest.h", "zstd.h", "zstd_errors.h", "zlib.h", "zconf.h"):
            shutil.copy2(Path("/usr/include", header), self.root / header)

    def sources_of(self, package: str) -> Path:
        """Debian's source of a library, fetched without a change to the machine's own lists."""
        folder = self.tools / "sources" / package
        if not (folder / "tree").exists():
            (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
            release = f"Release: {platform.freedesktop_os_release()['VERSION_CODENAME']}"
            known = ["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main", release]
            (folder / "sources.list").write_text(subprocess.check_output(known, text=True).splitlines()[0])
            settings = {"Etc::SourceList": folder / "sources.list", "Etc::SourceParts": "/dev/null"}
            settings |= {"State::Lists": folder / "lists", "Cache": folder}
            apt = ["apt-get", *(f"-oDir::{name}={value}" for name, value in settings.items())]
            call(*apt, "update")
            call(*apt, "source", "--download-only", package, cwd=folder)
            with tarfile.open(next(path for path in folder.glob("*.orig.tar.*") if path.suffix != ".asc")) as archive:
                archive.extractall(folder / "tree", filter="data")
        return next((folder / "tree").iterdir())

    def build_library(self, package: str, patterns: list[str]) -> None:
        described = self.root / "pkgconfig" / f"{package}.pc"
        if described.exists():
            return
        tree, objects = self.sources_of(package), self.root / package
        objects.mkdir(exist_ok=True)
        sources = [path for pattern in patterns for path in sorted(tree.glob(pattern))]
        cc = [
            *self.located(self.target.cc),
            "-O1",
            "-w",
            "-DZSTD_DISABLE_ASM",
            "-DZSTD_NO_INTRINSICS",
            "-DZSTD_TRACE=0",
            "-Dfdopen=fdopen",  # else zlib takes macOS for the classic Mac OS, which had none
        ]
        side_by_side(lambda source: call(*cc, "-c", source, "-o", objects / f"{source.stem}.o"), sources)
        call(*self.located(self.target.ar), "rcs", objects / "library.a", *objects.glob("*.o"))
        described.write_text(f"Name: {package}\nDescription: {package}\nVersion: 1\nLibs: {objects}/library.a\n")

    def set_up(self, optimization: str) -> None:
        """Makes `folder` a meson build folder."""
        target = self.target
        if (self.folder / "build.ninja").exists():
            call(self.tools / "venv/bin/meson", "configure", self.folder, f"-Doptimization={optimization}")
            return
        binaries = {"cpp": self.cxx, "ar": self.located(target.ar), "pkg-config": ["pkg-config"]}
        lines = ["[binaries]", *(f"{name} = {command}" for name, command in binaries.items())]
        if target.cc:
            self.build_library("libzstd", ["lib/common/*.c", "lib/compress/*.c", "lib/decompress/*.c"])
            self.build_library("zlib", ["[acdtz]*.c", "inf*.c"])
            lines += [f"exe_wrapper = {self.runner}"] if self.runner else []
            lines += ["[properties]", f"pkg_config_libdir = '{self.root}/pkgconfig'", "[host_machine]"]
            lines += [f"system = '{target.system}'", f"cpu_family = '{target.cpu}'", f"cpu = '{target.cpu}'"]
            lines += ["endian = 'little'"]
        flags = [*target.flags, f"-isystem{self.root}"]
        lines += ["[built-in options]", f"cpp_args = {flags}", f"cpp_link_args = {target.link_flags}"]
        machine = self.root / "machine.ini"
        machine.write_text(os.linesep.join(lines))
        options = f"optimization={optimization} b_ndebug=false werror=true tests=enabled benchmarks=disabled"
        options += " brotli=disabled s3=disabled" + (" capi=true" if "c-api" in target.steps else " b_staticpic=false")
        kind = "--cross-file" if target.cc else "--native-file"
        meson = self.tools / "venv/bin/meson"
        settings = [f"-D{option}" for option in options.split()]
        call(meson, "setup", self.folder, ROOT, kind, machine, *settings, cwd=self.root)  # zig leaves an a.o there
