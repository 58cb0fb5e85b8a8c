"""Runs a WASI program under wasmtime, with this machine's files. Usage: run_wasi.py PROGRAM [ARGUMENT...]"""

import os
import sys
from pathlib import Path

import wasmtime


def compiled(engine: wasmtime.Engine, program: Path) -> wasmtime.Module:
    """Compiling takes seconds, so the result is kept beside the program."""
    kept = program.with_name(f"{program.name}.cwasm")
    if not kept.exists() or kept.stat().st_mtime < program.stat().st_mtime:
        draft = kept.with_name(f"{kept.name}.{os.getpid()}")
        draft.write_bytes(wasmtime.Module.from_file(engine, program).serialize())
        draft.replace(kept)
    return wasmtime.Module.deserialize_file(engine, str(kept))


def main() -> int:
    config = wasmtime.Config()
    config.cranelift_opt_level = "none"
    engine = wasmtime.Engine(config)
    world = wasmtime.WasiConfig()
    world.argv = sys.argv[1:]
    world.env = list({**os.environ, "PWD": os.getcwd()}.items())
    world.inherit_stdin()
    world.inherit_stdout()
    world.inherit_stderr()
    world.preopen_dir("/", "/")
    store = wasmtime.Store(engine)
    store.set_wasi(world)
    linker = wasmtime.Linker(engine)
    linker.define_wasi()
    start = linker.instantiate(store, compiled(engine, Path(sys.argv[1]))).exports(store)["_start"]
    try:
        start(store)
    except wasmtime.ExitTrap as end:
        return int(end.code)
    return 0


if __name__ == "__main__":
    sys.exit(main())
