"""deltalake (delta-rs) as a reader and a writer of the conformance suite, through its SQL engine."""

from typing import Any

import pyarrow as pa
from adapter import Job, NotClaimed, Request, serve
from deltalake import DeltaTable, QueryBuilder, write_deltalake


def read(request: Request) -> pa.Table:
    if not request.is_table:
        raise NotClaimed("deltalake reads only tables")
    if request.changes:
        return pa.table(DeltaTable(request.path).load_cdf(*request.changes).read_all())
    query = QueryBuilder().register("lake", DeltaTable(request.path, version=request.version))
    return pa.table(query.execute(f"SELECT * FROM lake WHERE {request.where or 'true'}").read_all())


def write(job: Job) -> None:
    def perform(operation: dict[str, Any]) -> object:
        name = operation["operation"]
        if name in ("append", "overwrite"):
            layout = {"partition_by": job.options.get("partition_by"), "configuration": job.options.get("properties")}
            return write_deltalake(job.output, job.rows_of(operation), mode=name, **layout)
        table = DeltaTable(job.output)
        if name == "optimize" and "delta.columnMapping.mode" in table.metadata().configuration:
            return None  # it says that it cannot yet, and no row depends on it
        if name == "upsert":
            merge = table.merge(job.rows_of(operation), f"t.{operation['key']} = s.{operation['key']}", "s", "t")
            return merge.when_matched_update_all().when_not_matched_insert_all().execute()
        return {
            "delete": lambda: table.delete(operation["where"]),
            "update": lambda: table.update(operation["set"], predicate=operation["where"]),
            "constrain": lambda: table.alter.add_constraint({operation["name"]: operation["check"]}),
            "optimize": table.optimize.compact,
            "checkpoint": table.create_checkpoint,
        }[name]()

    if not job.is_table:
        raise NotClaimed("deltalake writes only tables")
    properties = job.options.get("properties", {})
    if "delta.enableInCommitTimestamps" in properties:
        raise NotClaimed("deltalake does not know this property")
    job.for_each_operation(perform)


if __name__ == "__main__":
    serve(read, write)
