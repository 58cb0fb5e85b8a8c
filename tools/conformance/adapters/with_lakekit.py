"""The command in $LAKEKIT as a writer: an example for any writer that has a command line."""

import os
import shlex
import subprocess
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from adapter import Job, NotClaimed, Request, serve


def lakekit(*arguments: object) -> None:
    command = [*shlex.split(os.environ.get("LAKEKIT", "lakekit")), *map(str, arguments), "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)


def read(_: Request) -> pa.Table:
    raise NotClaimed("the command is a reader as it stands")


def write(job: Job) -> None:
    def staged(operation: dict[str, Any]) -> str:
        pq.write_table(job.rows_of(operation), f"{job.output}.input")
        return f"{job.output}.input"

    def perform(operation: dict[str, Any]) -> None:
        name = operation["operation"]
        if name in ("append", "overwrite"):
            flags = [f"--property={key}={value}" for key, value in job.options.get("properties", {}).items()]
            flags += [f"--partition-by={column}" for column in job.options.get("partition_by", [])]
            lakekit("write", job.output, staged(operation), "--mode", name, *flags)
        elif name == "upsert":
            lakekit("upsert", job.output, staged(operation), "--key", operation["key"])
        elif name == "constrain":
            lakekit("alter", job.output, "--add-constraint", f"{operation['name']}={operation['check']}")
        else:
            flags = [f"--set={column} = {value}" for column, value in operation.get("set", {}).items()]
            lakekit(name, job.output, *flags, *(["--where", operation["where"]] if "where" in operation else []))

    if job.is_table:
        return job.for_each_operation(perform)
    layout = ["--compression", job.options.get("compression", "zstd")]
    layout += ["--row-group-rows", job.options.get("row_group_rows", 1 << 20)]
    return lakekit("rewrite", staged(job.described["operations"][0]), job.output, *layout)


if __name__ == "__main__":
    serve(read, write)
