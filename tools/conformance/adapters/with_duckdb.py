"""DuckDB as a reader and a writer of the conformance suite. Delta tables need its `delta` extension to be installed."""

import duckdb
import pyarrow as pa
from adapter import Job, NotClaimed, Request, serve


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def read(request: Request) -> pa.Table:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    path, columns = literal(request.path), "*"
    if request.changes:
        raise NotClaimed("DuckDB reads no change feed")
    if request.is_table:
        try:
            connection.execute("LOAD delta")
        except duckdb.Error as error:
            raise NotClaimed("DuckDB's delta extension is not installed") from error
        connection.execute(f"ATTACH {path} AS lake (TYPE delta)")
        source = "lake" if request.version is None else f"lake AT (VERSION => {request.version})"
    else:
        source = f"read_parquet({path})"
        # INT96 says nothing of zones; the suite spells it as UTC.
        for (name,) in connection.execute(f"SELECT name FROM parquet_schema({path}) WHERE type = 'INT96'").fetchall():
            columns = f'* REPLACE ("{name}"::TIMESTAMPTZ AS "{name}")'
        if connection.sql(f"FROM {source}").types == ["VARIANT"]:
            rows = connection.execute(f"SELECT value::JSON AS value FROM {source}").to_arrow_table()
            return pa.table({"value": rows["value"].cast(pa.string()).cast(pa.json_())})
    return connection.execute(f"SELECT {columns} FROM {source} WHERE {request.where or 'true'}").to_arrow_table()


def write(job: Job) -> None:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.register("given", job.file_rows())
    codec = job.options.get("compression", "snappy").replace("none", "uncompressed")
    layout = f"COMPRESSION {codec}, ROW_GROUP_SIZE {job.options.get('row_group_rows', 122880)}"
    connection.execute(f"COPY given TO {literal(job.output)} (FORMAT parquet, {layout})")


if __name__ == "__main__":
    serve(read, write)
