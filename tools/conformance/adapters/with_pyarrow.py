"""pyarrow as a reader and a writer of the conformance suite."""

import pyarrow as pa
import pyarrow.parquet as pq
from adapter import Job, NotClaimed, Request, int96_as_utc, serve


def read(request: Request) -> pa.Table:
    if request.is_table or request.where:
        raise NotClaimed("pyarrow reads neither Delta tables nor SQL")
    file = pq.ParquetFile(request.path, page_checksum_verification=True, coerce_int96_timestamp_unit="us")
    return int96_as_utc(file.read(), request.path)


def write(job: Job) -> None:
    pq.write_table(
        job.file_rows(),
        job.output,
        compression=job.options.get("compression", "snappy"),
        row_group_size=job.options.get("row_group_rows"),
        write_page_index=job.options.get("page_index", False),
    )


if __name__ == "__main__":
    serve(read, write)
