"""`sync --target-format hudi` to s3://, against a real server that the tests start on loopback."""

import random

import pytest
from harness import peer
from hudi_publishing import Publication, bag
from s3_server import BUCKET, Minio, Proxy, client_environment

pa = peer("pyarrow")
SCHEMA = pa.schema({"id": pa.int64(), "v": pa.int64(), "p": pa.string()})


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def proxy(minio, monkeypatch):
    with Proxy(minio) as server:
        for name, value in client_environment(server.endpoint, AWS_MAX_ATTEMPTS="1").items():
            if value:
                monkeypatch.setenv(name, value)
            else:
                monkeypatch.delenv(name, raising=False)
        yield server


@pytest.fixture
def table(lakekit, tmp_path):
    table = Publication(lakekit, tmp_path, flags=["--keep-commits", 2])
    table.target = f"s3://{BUCKET}/{tmp_path.name}"
    table.load([{"id": 0, "v": 0, "p": "a/b %"}], SCHEMA, "--key", "id", "--partition-by", "p")
    return table


def test_a_mirror_gets_each_row_once_over_a_bad_network(lakekit, proxy, table):
    rng = random.Random(0)
    faults = ["drop", "503", "accept-drop", "accept-503"]
    failures = 0
    for step in range(1, 9):
        rows = [{"id": key, "v": step, "p": rng.choice(["a/b %", "c"])} for key in rng.sample(range(8), 3)]
        table.load(rows, SCHEMA, command="upsert")
        proxy.choose_fault = lambda sent: rng.choice(faults) if sent.method != "GET" and rng.random() < 0.15 else None
        failures += sum(lakekit.run(*table.sync_arguments(), code=None).returncode != 0 for _ in range(2))
        proxy.choose_fault = lambda _: None
        table.publish()
        assert bag(table.rows_of(table.target)) == bag(table.rows_of(table.source))
    assert failures > 3
    assert len(lakekit.rows("history", table.target)) <= 4


def test_a_publisher_whose_write_a_second_one_rolls_back_refuses(lakekit, minio, proxy, table):
    table.publish()
    table.load([{"id": 0, "v": 1, "p": "a/b %"}, {"id": 1, "v": 1, "p": "c"}], SCHEMA, command="upsert")
    rivals = []

    def cut_in(exchange):
        if exchange.is_data_upload and not rivals:
            rivals.append(lakekit.run(*table.sync_arguments(), code=None, env={"AWS_ENDPOINT_URL": minio.endpoint}))

    proxy.choose_fault = cut_in
    assert "another publisher" in lakekit.refusal(*table.sync_arguments(), code=3)
    assert rivals[0].returncode == 0
    assert bag(table.rows_of(table.target)) == bag(table.rows_of(table.source))
    assert len(list((minio.bucket_folder / table.folder.name).glob("*/*.parquet"))) == 3
