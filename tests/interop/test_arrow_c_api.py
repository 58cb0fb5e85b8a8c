"""Arrow streams to and from pyarrow, Polars and DuckDB, through the C API."""

import ctypes
import datetime as dt
import uuid
from decimal import Decimal

import pytest
from harness import BUILD, peer
from lakekit_ctypes import LakekitError, Table

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

UTC = dt.UTC
LONG_TEXT = "more than twelve bytes, é"
# What Delta stores as it is.
COLUMNS = {
    "flag": (pa.bool_(), [True, None, False]),
    "small": (pa.int8(), [-128, None, 127]),
    "real": (pa.float64(), [0.5, None, -1e300]),
    "money": (pa.decimal128(9, 2), [Decimal("-0.01"), None, Decimal("12.30")]),
    "wide": (pa.decimal128(38, 0), [Decimal(10**37), None, Decimal(-1)]),
    "text": (pa.string(), ["", None, LONG_TEXT]),
    "bytes": (pa.binary(), [b"\xff", None, b""]),
    "day": (pa.date32(), [dt.date(1969, 12, 31), None, dt.date(2024, 1, 31)]),
    "at": (pa.timestamp("us", "UTC"), [dt.datetime(2024, 1, 31, tzinfo=UTC), None, dt.datetime(1, 1, 2, tzinfo=UTC)]),
    "items": (pa.list_(pa.string()), [["a", None], None, []]),
    "place": (
        pa.struct([("x", pa.int32()), ("y", pa.list_(pa.int64()))]),
        [{"x": 1, "y": [2]}, None, {"x": None, "y": None}],
    ),
}


def open_table(path, **options):
    return Table(str(BUILD / "liblakekit.so"), str(path), **options)


def sample(repeats=1):
    return pa.table({name: pa.array(values * repeats, kind) for name, (kind, values) in COLUMNS.items()})


def validated(scan):
    table = pa.table(scan)
    table.validate(full=True)
    return table


def test_pyarrow_validates_a_scan_of_every_type(tmp_path):
    rows = sample(4000)
    extra = {
        "pairs": (pa.map_(pa.string(), pa.int32()), [[("k", None)], None, []]),
        "unsigned": (pa.uint64(), [2**64 - 1, None, 0]),
        "clock": (pa.time32("ms"), [dt.time(23, 59, 59), None, dt.time()]),
        "nanos": (pa.timestamp("ns"), [1, None, -1]),
        "id": (pa.uuid(), [uuid.UUID(int=5).bytes, None, bytes(16)]),
        "nothing": (pa.null(), [None] * 3),
    }
    for name, (kind, values) in extra.items():
        rows = rows.append_column(name, pa.array(values * 4000, kind))
    pq.write_table(rows, tmp_path / "rows.parquet", row_group_size=5000)
    file = open_table(tmp_path / "rows.parquet")
    assert validated(file.scan()).equals(rows)
    assert validated(file.scan(where="small > 0")).equals(rows.take(list(range(2, 12000, 3))))


def test_slices_of_batches_are_written_and_partitions_come_back(tmp_path):
    rows = sample(7000).slice(5, 20001)
    table = open_table(tmp_path, create=True)
    assert table.write(rows, partition_by="small") == 0
    expected = rows.sort_by("small").to_pylist()
    assert validated(table.scan()).sort_by("small").to_pylist() == expected
    stored = peer("deltalake").DeltaTable(tmp_path).to_pyarrow_table(engine="datafusion").to_pylist()
    assert sorted(stored, key=repr) == sorted(expected, key=repr)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (pa.large_string(), ["a", None, LONG_TEXT]),
        (pa.string_view(), ["a", None, LONG_TEXT]),
        (pa.dictionary(pa.int8(), pa.string()), ["a", None, "a"]),
        (pa.dictionary(pa.uint16(), pa.int64()), [5, None, 6]),
        (pa.large_list(pa.large_binary()), [[b"a"], None, [None, b""]]),
        (pa.list_(pa.float32(), 2), [[1.0, 2.0], None, [None, 3.0]]),
        (pa.map_(pa.string(), pa.bool_()), [[("a", True)], None, []]),
        (pa.float16(), [1.5, None, -65504.0]),
        (pa.decimal32(5, 1), [Decimal("-1.5"), None, Decimal(0)]),
        (pa.date64(), [dt.date(1969, 12, 31), None, dt.date(2024, 1, 31)]),
        (pa.timestamp("s", "+02:00"), [dt.datetime(2024, 1, 31, tzinfo=UTC), None, None]),
    ],
    ids=str,
)
def test_other_layouts_are_converted(tmp_path, kind, values):
    table = open_table(tmp_path, create=True)
    table.write(pa.table({"value": pa.array(values * 3, kind)}).slice(3))
    assert validated(table.scan())["value"].to_pylist() == values * 2


def test_polars_and_duckdb_give_and_take_streams(tmp_path):
    polars, duckdb = peer("polars"), peer("duckdb")
    rows = sample()
    table = open_table(tmp_path, create=True)
    table.write(polars.from_arrow(rows))
    table.write(duckdb.from_arrow(rows))
    assert polars.DataFrame(table.scan(version=0)).to_dicts() == rows.to_pylist()
    assert duckdb.from_arrow(table.scan()).to_arrow_table().to_pylist() == rows.to_pylist() * 2


def test_upserts_and_exactly_once_writes(tmp_path):
    table = open_table(tmp_path, create=True, threads=2, memory_limit="64MiB")
    table.write(pa.table({"id": [1, 2], "name": ["a", "b"]}), key="id")
    assert table.upsert(pa.table({"id": [2, 3], "name": ["B", "c"]}), txn="app:1") == 1
    assert table.upsert(pa.table({"id": [4], "name": ["d"]}), txn="app:1") == 1
    assert sorted(validated(table.scan(columns="name"))["name"].to_pylist()) == ["B", "a", "c"]


def test_the_library_names_its_release_and_null_is_no_error(lakekit):
    library = ctypes.CDLL(str(BUILD / "liblakekit.so"))
    library.lakekit_version.restype = library.lakekit_error_message.restype = ctypes.c_char_p
    assert library.lakekit_version().decode() == lakekit.run("--version").stdout.split()[1]
    assert (library.lakekit_error_code(None), library.lakekit_error_message(None)) == (0, b"")


def test_errors_carry_a_message_and_a_code(tmp_path):
    with pytest.raises(LakekitError, match="absent") as missing:
        open_table(tmp_path / "absent")
    assert missing.value.args[1] == 5
    table = open_table(tmp_path / "table", create=True)
    with pytest.raises(LakekitError, match="column 'span'.*tDs"):
        table.write(pa.table({"span": pa.array([1], pa.duration("s"))}))
    with pytest.raises(LakekitError, match="did you mean --mode"):
        table.write(sample(), mod="append")

    def failing():
        yield from sample().to_batches()
        raise ValueError("the producer broke")

    with pytest.raises(LakekitError, match="the producer broke"):
        table.write(pa.RecordBatchReader.from_batches(sample().schema, failing()))
    assert not list(tmp_path.rglob("*.json"))
