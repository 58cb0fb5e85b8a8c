"""DuckDB as a reader of the conformance suite. Delta tables need its `delta` extension to be installed."""

import duckdb
import pyarrow as pa
from adapter import NotClaimed, Request, serve


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def read(request: Request) -> pa.Table:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False})
    connection.execute("SET TimeZone = 'UTC'")
    path, columns = literal(request.path), "*"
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
    return connection.execute(f"SELECT {columns} FROM {source} WHERE {request.where or 'true'}").to_arrow_table()


if __name__ == "__main__":
    serve(read)
