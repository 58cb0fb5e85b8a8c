"""The programs in examples/."""

import json
import signal
import subprocess
import sys

import pytest
from harness import BUILD, PATIENCE_SECONDS, ROOT, build_c_program, peer

EXAMPLES = ROOT / "examples"


def output_of(*argv):
    return subprocess.run(argv, capture_output=True, text=True, check=True, timeout=300).stdout


@pytest.fixture(scope="module", params=["cpp", "c_api"])
def logger(request, tmp_path_factory):
    if request.param == "cpp":
        return BUILD / "examples/sensor_logger"
    return build_c_program(EXAMPLES / "sensor_logger.c", tmp_path_factory.mktemp("c"), "c11")


def readings_in(table):
    """How many there are, after checking that none is there twice."""
    rows = peer("deltalake").DeltaTable(table).to_pyarrow_table(engine="datafusion").to_pylist()
    assert len({(row["at"], row["sensor"]) for row in rows}) == len(rows)
    assert {row["sensor"] for row in rows if row["celsius"] is None} == {"probe-99"}
    return len(rows)


def stop_logger(logger, table, lake, how):
    """Stops it once its display has shown some readings, and gives that number and the exit code."""
    with subprocess.Popen([logger, table, lake], stdout=subprocess.PIPE, text=True) as running:
        shown = next(count for line in running.stdout if (count := int(line.split()[0])))
        running.send_signal(how)
        return shown, running.wait(PATIENCE_SECONDS)


def test_the_logger_shows_its_readings_and_ships_them(logger, tmp_path):
    shown = output_of(logger, tmp_path / "table", tmp_path / "lake", "1").splitlines()
    assert shown[-1] == "1000 readings in the last minute, up to 30.0 C"
    assert readings_in(tmp_path / "table") == readings_in(tmp_path / "lake") == 1000
    properties = peer("deltalake").DeltaTable(tmp_path / "table").metadata().configuration
    assert (properties["lakekit.upkeep.maxSize"], properties["lakekit.upkeep.whenFull"]) == (str(200 << 20), "drop")


def test_what_a_killed_logger_showed_reaches_the_lake_after_a_restart(logger, tmp_path):
    table, lake = tmp_path / "table", tmp_path / "lake"
    shown, _ = stop_logger(logger, table, lake, signal.SIGKILL)
    assert peer("deltalake").DeltaTable(table).file_uris() == []  # so it showed the journal's rows
    output_of(BUILD / "examples/sensor_logger", table, lake, "1")
    assert readings_in(lake) == readings_in(table) >= shown + 1000


def test_the_logger_ships_its_last_readings_when_it_is_told_to_stop(logger, tmp_path):
    shown, code = stop_logger(logger, tmp_path / "table", tmp_path / "lake", signal.SIGTERM)
    assert code == 0
    assert readings_in(tmp_path / "lake") == readings_in(tmp_path / "table") >= shown


def test_the_logger_updates_an_older_table_and_logs_through_an_outage(logger, lakekit, tmp_path):
    table, uplink = tmp_path / "table", tmp_path / "uplink"
    older = ["--schema", "at timestamp not null, sensor string not null", "--property", "lakekit.upkep=true"]
    row = "at,sensor\n2100-01-01 00:00:00,probe-99\n"
    lakekit.run("write", table, "-", "--input-format", "csv", *older, stdin=row)
    uplink.write_text("a file, where the lake's folder should be")
    failed = subprocess.run([logger, table, uplink / "lake", "1"], capture_output=True, text=True, timeout=300)
    assert failed.returncode == 1
    assert "unknown_property: " in failed.stderr
    assert readings_in(table) == 1001

    uplink.unlink()
    output_of(logger, table, uplink / "lake", "1")
    assert readings_in(uplink / "lake") == 2001


def test_the_mirror_ends_with_the_latest_rows_however_often_it_runs(tmp_path):
    for _ in range(2):
        lines = output_of(BUILD / "examples/database_mirror", tmp_path, EXAMPLES / "data/customers.jsonl").splitlines()
        assert [(row["id"], row["city"]) for row in map(json.loads, lines[1:])] == [(1, "Bergen")]


def test_parquet_alone(tmp_path):
    assert output_of(BUILD / "examples/parquet_only", tmp_path / "trips.parquet") == "trip 3: fare 48.00, 1 stop(s)\n"
    stops = peer("pyarrow.parquet").read_table(tmp_path / "trips.parquet")["stops"]
    assert stops.to_pylist() == [["station", "harbour"], [], ["airport"]]


def test_elias_alone():
    assert output_of(BUILD / "examples/elias_only").endswith("read back whole\n")


def test_c_and_python_read_through_the_c_api(lakekit, tmp_path):
    peer("pyarrow")
    table, program = tmp_path / "table", build_c_program(EXAMPLES / "count_rows.c", tmp_path)
    lakekit.run("write", table, EXAMPLES / "data/monday.csv")
    assert output_of(program, table, "where=celsius > 15") == "2\n"
    printed = output_of(sys.executable, EXAMPLES / "lakekit_ctypes.py", BUILD / "liblakekit.so", table, "celsius > 30")
    assert "celsius: [[33.25]]" in printed
