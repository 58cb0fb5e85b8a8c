"""A value keeps its meaning on the way through, or is refused."""

import base64
import datetime as dt
import random

import logs
import pytest
from harness import peer

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

EPOCH = dt.date(1970, 1, 1)
SPARK = "org.apache.spark."


def parquet(path, columns, metadata=None, **options):
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns).replace_schema_metadata(metadata), path, **options)
    return path


def hybrid_day(day):
    """The number that Spark's legacy calendar gives a date."""
    if day >= dt.date(1582, 10, 15):
        return (day - EPOCH).days
    year, month = day.year + 4800 - (day.month < 3), (day.month + 9) % 12
    return day.day + (153 * month + 2) // 5 + 365 * year + year // 4 - 32083 - 2440588


@pytest.mark.parametrize("dictionary", [True, False])
@pytest.mark.parametrize("marks", [{"version": "2.4.6"}, {"version": "3.5.1", "legacyDateTime": "", "timeZone": "UTC"}])
def test_spark_s_legacy_calendar_keeps_the_names_of_days(lakekit, tmp_path, marks, dictionary):
    rng = random.Random(15)
    days = [dt.date(1, 1, 1), dt.date(1500, 2, 28), dt.date(1500, 3, 1), dt.date(1582, 10, 4), dt.date(1582, 10, 15)]
    days += [dt.date(rng.randrange(1, 1582), rng.randrange(1, 13), rng.randrange(1, 29)) for _ in range(200)]
    numbers = [hybrid_day(day) for day in days]
    columns = {
        "day": pa.array(numbers, pa.date32()),
        "at": pa.array([number * 86_400_000_000 + 1 for number in numbers], pa.timestamp("us", "UTC")),
    }
    metadata = {SPARK + key: value for key, value in marks.items()}
    file = parquet(tmp_path / "t" / "a.parquet", columns, metadata, use_dictionary=dictionary)
    wanted = [{"day": day.isoformat(), "at": f"{day.isoformat()}T00:00:00.000001Z"} for day in days]
    assert lakekit.rows("scan", file) == wanted
    assert lakekit.rows("scan", file, "--where", "day = '0001-01-01'") == wanted[:1]

    lakekit.run("rewrite", file, tmp_path / "b.parquet")
    assert lakekit.rows("scan", tmp_path / "b.parquet") == wanted
    assert pq.read_table(tmp_path / "b.parquet")["day"].to_pylist() == days
    lakekit.run("convert", tmp_path / "t")
    lakekit.run("delete", tmp_path / "t", "--where", "day = '0001-01-01'")
    assert lakekit.rows("scan", tmp_path / "t") == wanted[1:]


def test_only_a_marked_file_is_in_the_legacy_calendar(lakekit, tmp_path):
    file = parquet(tmp_path / "a.parquet", {"day": [dt.date(1, 1, 1)]}, {SPARK + "version": "3.0.0"})
    assert lakekit.rows("scan", file) == [{"day": "0001-01-01"}]


def test_an_old_timestamp_in_a_legacy_local_time_is_refused(lakekit, tmp_path):
    marks = {SPARK + "version": "3.5.1", SPARK + "legacyINT96": "", SPARK + "timeZone": "Europe/Oslo"}
    for year in (1899, 1900):
        moments = {"at": pa.array([dt.datetime(year, 6, 1)], pa.timestamp("us", "UTC"))}
        parquet(tmp_path / f"{year}.parquet", moments, marks, use_deprecated_int96_timestamps=True)
    assert "before 1900" in lakekit.refusal("scan", tmp_path / "1899.parquet")
    assert lakekit.rows("scan", tmp_path / "1900.parquet") == [{"at": "1900-06-01T00:00:00.000000Z"}]


def durations(shape, unit):
    kind = pa.duration(unit)
    if shape == "flat":
        return pa.array([5], kind)
    if shape == "list":
        return pa.array([[5]], pa.list_(kind))
    if shape == "map":
        return pa.array([[("k", 5)]], pa.map_(pa.string(), kind))
    return pa.array([{"n": 1, "d": 5}], pa.struct([("n", pa.int64()), ("d", kind)]))


@pytest.mark.parametrize("shape", ["flat", "list", "map", "struct"])
@pytest.mark.parametrize("units", [("ns", "us"), ("s", "ms")])
def test_durations_of_two_units_never_share_a_column(lakekit, tmp_path, shape, units):
    a, b = (parquet(tmp_path / "in" / f"{unit}.parquet", {"id": [1], "d": durations(shape, unit)}) for unit in units)
    lakekit.run("write", tmp_path / "t", a, a)
    lakekit.run("write", tmp_path / "t", a)
    lakekit.run("write", tmp_path / "other", b, "--key", "id")
    lakekit.run("write", tmp_path / "source", b)
    for command in (
        ["write", tmp_path / "new", a, b],
        ["write", tmp_path / "t", b],
        ["upsert", tmp_path / "other", a],
        ["sync", tmp_path / "source", tmp_path / "t"],
        ["convert", tmp_path / "in"],
    ):
        assert "one unit" in lakekit.refusal(*command)


def test_a_damaged_arrow_schema_says_nothing(lakekit, tmp_path):
    table = pa.table({"d": durations("struct", "ns")})
    sound = table.schema.serialize().to_pybytes()
    rng = random.Random(3)
    for number in range(40):
        damaged = bytearray(sound[: rng.choice([len(sound), rng.randrange(len(sound))])] or b"x")
        damaged[rng.randrange(len(damaged))] = rng.choice([0, 0x7F, 0xFF])
        with pq.ParquetWriter(tmp_path / f"{number}.parquet", table.schema, store_schema=False) as writer:
            writer.write_table(table)
            writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(damaged)})
        assert lakekit.rows("scan", tmp_path / f"{number}.parquet") == [{"d": {"n": 1, "d": 5}}]


def test_rewrite_keeps_a_file_s_metadata(lakekit, tmp_path):
    columns = {"d": pa.array([5], pa.duration("s")), "at": pa.array([0], pa.timestamp("us", "Europe/Oslo"))}
    file = parquet(tmp_path / "a.parquet", columns, {"owner": "me"})
    lakekit.run("rewrite", file, tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet").equals(pq.read_table(file), check_metadata=True)


def test_metadata_that_is_not_text_is_passed_over(lakekit, tmp_path):
    file = tmp_path / "a.parquet"
    with pq.ParquetWriter(file, pa.schema([("a", pa.int64())]), store_schema=False) as writer:
        writer.write_table(pa.table({"a": [1]}))
        writer.add_key_value_metadata({"key": "v"})
    text, number = b"\x18\x03key\x18\x01v", b"\x18\x03key\x16\x80\x01"
    assert text in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(text, number))
    assert lakekit.rows("scan", file) == [{"a": 1}]


def test_a_binary_partition_value_comes_back_or_is_refused(lakekit, tmp_path):
    values = [b"\x01\x02", "é/\\u0001".encode(), None]
    sound = parquet(tmp_path / "a.parquet", {"i": [1, 2, 3], "p": values})
    lakekit.run("write", tmp_path / "t", sound, "--partition-by", "p")
    rows = sorted(lakekit.rows("scan", tmp_path / "t"), key=lambda row: row["i"])
    assert [row["p"] and base64.b64decode(row["p"]) for row in rows] == values
    assert "UTF-8" in lakekit.refusal("write", tmp_path / "t", parquet(tmp_path / "b.parquet", {"p": [b"\xff"]}))
    assert "UTF-8" in lakekit.refusal("update", tmp_path / "t", "--set", "p = X'FF'", "--where", "i = 1")
    (tmp_path / "folder").mkdir()
    parquet(tmp_path / "folder" / "p=%FF" / "a.parquet", {"i": [1]})
    assert "UTF-8" in lakekit.refusal("convert", tmp_path / "folder", "--partition-by", "p binary")


@pytest.mark.parametrize("kind", [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()], ids=str)
def test_an_unsigned_value_can_be_negated(lakekit, tmp_path, kind):
    file = parquet(tmp_path / "a.parquet", {"u": pa.array([0, 3, 200], kind)})
    for where, wanted in {"-u = -3": [3], "-u < -3": [200], "-u in (-200, 0)": [0, 200], "-u > 0": []}.items():
        assert [row["u"] for row in lakekit.rows("scan", file, "--where", where)] == wanted


def load(lakekit, command, table, text, *flags, **options):
    return lakekit.run(command, table, "-", "--input-format", "csv", *flags, stdin=text, **options)


def test_a_mirror_follows_a_delete_event_and_remembers_it(lakekit, tmp_path):
    load(lakekit, "upsert", tmp_path / "t", "id,seq\n1,1\n2,1\n", "--key", "id", "--ordering", "seq")
    lakekit.run("sync", tmp_path / "t", tmp_path / "old", "--mode", "mirror")
    load(lakekit, "upsert", tmp_path / "t", "op,id,seq\nD,1,5\n", "--op-column", "op")
    for mirror in (tmp_path / "old", tmp_path / "fresh"):
        lakekit.run("sync", tmp_path / "t", mirror, "--mode", "mirror")
        load(lakekit, "upsert", mirror, "id,seq\n1,4\n")
        assert lakekit.rows("scan", mirror) == [{"id": 2, "seq": 1}]


@pytest.mark.parametrize("command", ["write", "upsert"])
@pytest.mark.parametrize("flags", [["--key", "id"], ["--property", "lakekit.key=id"]])
def test_a_new_key_is_checked_against_the_stored_rows(lakekit, tmp_path, command, flags):
    for name, stored, complaint in [("twice", "1,a\n1,b", "several rows"), ("null", "1,a\n,b", "null")]:
        load(lakekit, "write", tmp_path / name, f"id,v\n{stored}\n")
        assert complaint in load(lakekit, command, tmp_path / name, "id,v\n2,c\n", *flags, code=1).stderr
        assert len(logs.commits(tmp_path / name)) == 1
    load(lakekit, "write", tmp_path / "twice", "id,v\n2,c\n", *flags, "--mode", "overwrite")
    load(lakekit, "write", tmp_path / "sound", "id,v\n1,a\n2,b\n")
    load(lakekit, command, tmp_path / "sound", "id,v\n2,c\n", *flags)
    assert sorted(row["v"] for row in lakekit.rows("scan", tmp_path / "sound")) == ["a", "c"]


def test_replace_where_on_a_keyed_table_keeps_to_its_rows(lakekit, tmp_path):
    table, replace = tmp_path / "t", ["--replace-where", "day = 2"]
    load(lakekit, "write", table, "id,seq,day\n1,10,1\n2,10,2\n3,10,2\n", "--key", "id", "--ordering", "seq")
    load(lakekit, "upsert", table, "op,id,seq\nD,3,20\n", "--op-column", "op")
    for row in ("1,5,2", "1,15,2", "3,15,2"):
        assert "upsert" in load(lakekit, "write", table, f"id,seq,day\n{row}\n", *replace, code=1).stderr
    load(lakekit, "write", table, "id,seq,day\n2,5,2\n2,4,2\n4,1,2\n", *replace)
    assert sorted(tuple(row.values()) for row in lakekit.rows("scan", table)) == [(1, 10, 1), (2, 5, 2), (4, 1, 2)]
