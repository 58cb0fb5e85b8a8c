"""pyarrow as a reader of the conformance suite."""

import pyarrow as pa
import pyarrow.parquet as pq
from adapter import NotClaimed, Request, serve


def read(request: Request) -> pa.Table:
    if request.is_table or request.where:
        raise NotClaimed("pyarrow reads neither Delta tables nor SQL")
    file = pq.ParquetFile(request.path, page_checksum_verification=True, coerce_int96_timestamp_unit="us")
    table = file.read()
    for index in range(len(file.schema)):
        # INT96 says nothing of zones; the suite spells it as UTC.
        if file.schema.column(index).physical_type == "INT96":
            table = table.set_column(index, table.column_names[index], table[index].cast(pa.timestamp("us", "UTC")))
    return table


if __name__ == "__main__":
    serve(read)
