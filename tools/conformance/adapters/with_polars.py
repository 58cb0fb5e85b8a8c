"""Polars as a reader and a writer of Parquet files. For Delta tables it calls deltalake, which has its own adapter."""

import polars as pl
import pyarrow as pa
from adapter import Job, NotClaimed, Request, int96_as_utc, serve


def read(request: Request) -> pa.Table:
    if request.is_table:
        raise NotClaimed("Polars leaves tables to deltalake")
    rows = pl.scan_parquet(request.path, glob=False).filter(pl.sql_expr(request.where or "true"))
    return int96_as_utc(rows.collect().to_arrow(compat_level=pl.CompatLevel.oldest()), request.path)


def write(job: Job) -> None:
    codec = job.options.get("compression", "zstd")
    pl.DataFrame(job.file_rows()).write_parquet(
        job.output,
        compression="uncompressed" if codec == "none" else codec,
        row_group_size=job.options.get("row_group_rows"),
    )


if __name__ == "__main__":
    serve(read, write)
