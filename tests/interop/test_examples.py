"""The programs in examples/."""

import json
import os
import subprocess
import sys

from harness import BUILD, ROOT, peer

EXAMPLES = ROOT / "examples"


def output_of(*argv):
    return subprocess.run(argv, capture_output=True, text=True, check=True, timeout=300).stdout


def test_the_logger_keeps_every_reading_and_compacts_by_itself(lakekit, tmp_path):
    assert output_of(BUILD / "examples/sensor_logger", tmp_path, "250").startswith("500 readings")
    assert lakekit.rows("info", tmp_path)[0]["num_files"] < 125
    assert peer("deltalake").DeltaTable(tmp_path).to_pyarrow_table().num_rows == 500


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
    table, program = tmp_path / "table", tmp_path / "count_rows"
    lakekit.run("write", table, EXAMPLES / "data/monday.csv")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}"]
    output_of(*os.environ.get("CC", "cc").split(), EXAMPLES / "count_rows.c", *flags, "-llakekit", "-o", program)
    assert output_of(program, table, "where=celsius > 15") == "2\n"
    printed = output_of(sys.executable, EXAMPLES / "lakekit_ctypes.py", BUILD / "liblakekit.so", table, "celsius > 30")
    assert "celsius: [[33.25]]" in printed
