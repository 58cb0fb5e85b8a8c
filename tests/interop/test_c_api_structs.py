"""C structs through the C API. The scenarios are in c_api_structs.c, and deltalake reads what they leave."""

import datetime as dt
import subprocess

import pytest
from harness import PATIENCE_SECONDS, ROOT, build_c_program, peer


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_c_program(ROOT / "tests/interop/c_api_structs.c", tmp_path_factory.mktemp("c"))


@pytest.fixture
def scenario(program, tmp_path):
    def run(name):
        done = subprocess.run([program, name], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def rows_in(table):
    return peer("deltalake").DeltaTable(table).to_pyarrow_table(engine="datafusion").to_pylist()


def test_every_type_of_a_packed_struct(scenario, tmp_path):
    scenario("every_type")
    zeros, extreme = sorted(rows_in(tmp_path / "t"), key=lambda row: row["on"])
    assert extreme == {
        "on": True,
        **{f"i{bits}": -(2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
        **{f"u{bits}": 2**bits - 1 for bits in (8, 16, 32, 64)},
        "real": 1.5,
        "wide": -2.25,
        "name": "full",
        "address": b"\x00\x01\xff",
        "at": dt.datetime(2024, 1, 31, 8, 15, 0, 1, tzinfo=dt.UTC),
        "day": dt.date(2024, 1, 31),
        "axes": [1, -2, 3],
        "labels": ["a", "xyz"],
    }
    assert (zeros["on"], zeros["wide"], zeros["name"]) == (False, None, "")


def test_reads_of_any_size_cross_batches(scenario, tmp_path):
    scenario("many_rows")
    rows = sorted(rows_in(tmp_path / "t"), key=lambda row: row["id"])
    assert rows == [{"id": n, "rssi": -n if n % 3 else None} for n in range(10000)]


def test_a_firmware_update_and_its_rollback(scenario, tmp_path):
    scenario("firmware_update")
    assert {row["id"]: row["rssi"] for row in rows_in(tmp_path / "t")} == {1: None, 2: -70, 3: None}
    properties = peer("deltalake").DeltaTable(tmp_path / "t").metadata().configuration
    assert properties["lakekit.upkeep.maxSize"] == "1000000000"


def test_a_wrong_layout_is_refused_before_anything_is_made(scenario, tmp_path):
    scenario("wrong_layouts")
    assert list(tmp_path.iterdir()) == []


def test_a_value_that_does_not_fit_is_an_error(scenario, tmp_path):
    scenario("values_that_do_not_fit")
    assert sorted(row["name"] for row in rows_in(tmp_path / "t")) == ["", "a", "full"]


def test_upkeep_sync_and_the_caretaker(scenario, lakekit, tmp_path):
    assert "lakekit.upkep" in scenario("upkeep_and_sync")
    assert sorted(row["id"] for row in rows_in(tmp_path / "lake")) == [0, 0, *range(20)]
    assert lakekit.rows("info", tmp_path / "t")[0]["num_files"] < 8


def test_upkeep_says_what_it_dropped(scenario, tmp_path):
    assert scenario("expired_rows").startswith("dropped_rows 1 ")
    assert rows_in(tmp_path / "t") == []


def test_repair_says_what_was_lost(scenario, tmp_path):
    scenario("three_commits")
    lost = next((tmp_path / "t").glob("*.parquet"))
    lost.unlink()
    assert lost.name in scenario("repair")
    assert len(rows_in(tmp_path / "t")) == 2
