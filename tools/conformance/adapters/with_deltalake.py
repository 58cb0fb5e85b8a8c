"""deltalake (delta-rs) as a reader of the conformance suite, through its SQL engine."""

import pyarrow as pa
from adapter import NotClaimed, Request, serve
from deltalake import DeltaTable, QueryBuilder


def read(request: Request) -> pa.Table:
    if not request.is_table:
        raise NotClaimed("deltalake reads only tables")
    query = QueryBuilder().register("lake", DeltaTable(request.path, version=request.version))
    return pa.table(query.execute(f"SELECT * FROM lake WHERE {request.where or 'true'}").read_all())


if __name__ == "__main__":
    serve(read)
