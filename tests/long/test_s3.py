"""The command on s3://, against a real server that the tests start on loopback."""

import collections
import itertools
import json
import os
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import missing, peer, wait_until
from s3_server import BUCKET, KEY_ID, SECRET, Minio, Proxy, client_environment

deltalake = peer("deltalake")
np = peer("numpy")
pa = peer("pyarrow")
pafs = peer("pyarrow.fs")
pq = peer("pyarrow.parquet")


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture(autouse=True)
def use(minio, monkeypatch):
    """Points every client at the test's own server; call it to point them at a proxy."""

    def point_at(server, **more):
        for name, value in client_environment(server.endpoint, **more).items():
            if value:
                monkeypatch.setenv(name, value)
            else:
                monkeypatch.delenv(name, raising=False)

    point_at(minio)
    return point_at


@pytest.fixture
def proxy(minio, use):
    with Proxy(minio) as server:
        use(server)
        yield server


@pytest.fixture
def table():
    return f"s3://{BUCKET}/{uuid.uuid4().hex[:8]} é+%20/t"


@pytest.fixture
def plain_table():
    """At a path that deltalake takes as it is."""
    return f"s3://{BUCKET}/{uuid.uuid4().hex[:8]}"


def write(lakekit, table, ids, *flags, **options):
    text = "id,p\n" + "".join(f"{number},a/{number % 2} %\n" for number in ids)
    return lakekit.run("write", table, "-", "--input-format", "csv", *flags, stdin=text, **options)


def ids_in(lakekit, table, *flags):
    return sorted(row["id"] for row in lakekit.rows("scan", table, *flags))


def ids_by_deltalake(minio, table):
    opened = deltalake.DeltaTable(table, storage_options=minio.storage_options)
    return sorted(
        pa.table(deltalake.QueryBuilder().register("t", opened).execute("select id from t"))["id"].to_pylist()
    )


def first_times(count, matches, fault):
    counter = itertools.count()
    return lambda exchange: fault if matches(exchange) and next(counter) < count else None


def bad_network(faults):
    """Spoils every other commit and every seventh other request, in turn in each way, `faults` times in all.

    No request is spoilt more than twice, so a client's retries always suffice, however the rivals interleave.
    """
    ways = itertools.islice(itertools.cycle(["accept-drop", "drop", "accept-503", "503", "cut", "delay"]), faults)
    turns = {True: itertools.cycle([True, False]), False: itertools.cycle([False] * 6 + [True])}
    spoilt = collections.Counter()

    def choose(exchange):
        request = exchange.method, exchange.path
        if not next(turns[exchange.is_commit]) or spoilt[request] == 2:
            return None
        spoilt[request] += 1
        return next(ways, None)

    return choose


def test_the_storage_keeps_the_contract_of_every_storage(lakekit, table):
    program = Path(lakekit.argv[-1]).parent / "tests" / "test_storage_s3"
    if not program.exists():
        missing(program)
    environment = {**os.environ, "LAKEKIT_TEST_S3_FOLDER": table}
    done = subprocess.run([program, "-tc=a real S3 server*"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0 and " 1 passed" in " ".join(done.stdout.split()), done.stdout + done.stderr


def test_every_command_works(lakekit, minio, table, tmp_path):
    write(lakekit, table, range(6), "--partition-by", "p", "--key", "id")
    lakekit.run("savepoint", table, "first")
    lakekit.run("upsert", table, "-", "--input-format", "csv", stdin="id,p\n5,moved\n6,moved\n")
    lakekit.run("delete", table, "--where", "id < 2")
    lakekit.run("update", table, "--set", "p = 'set'", "--where", "id = 2")
    lakekit.run("alter", table, "--add-column", "c int")
    for command in ["optimize", "checkpoint", "index", "upkeep", "manifest", "info", "history", "repair"]:
        lakekit.run(command, table)
    assert ids_in(lakekit, table) == [2, 3, 4, 5, 6]
    assert {row["id"] for row in lakekit.rows("changes", table, "--from", 0, "--to", 0)} == set(range(6))
    lakekit.run("inspect", f"{table}/{lakekit.rows('files', table)[0]['path']}")

    lakekit.run("restore", table, "--savepoint", "first")
    lakekit.run("vacuum", table, "--retain", "0s", "--force")
    stored = [key for key in minio.keys(table) if key.startswith("p=")]
    assert stored == sorted(file["path"] for file in lakekit.rows("files", table))
    lakekit.run("verify", table, "--deep")

    lakekit.run("scan", table, "--output", f"{table}-plain/day=2024-01-31/rows.parquet")
    lakekit.run("convert", f"{table}-plain")
    lakekit.run("write", tmp_path / "loaded", f"{table}-plain/day=2024-01-31/rows.parquet")
    lakekit.run("sync", f"{table}-plain", tmp_path / "mirror", "--mode", "mirror")
    assert ids_in(lakekit, tmp_path / "mirror") == ids_in(lakekit, tmp_path / "loaded") == list(range(6))
    assert not [key for key in minio.keys(table) if key.endswith(".tmp")]


def test_a_log_of_more_than_a_thousand_files_is_listed_in_pages(lakekit, minio, proxy, use, plain_table, tmp_path):
    rarely = ["--property", "delta.checkpointInterval=5000"]
    write(lakekit, tmp_path, range(1010), "--commit-every", 1, "--durability", "none", *rarely)
    keys = {"access_key": KEY_ID, "secret_key": SECRET, "region": "us-east-1"}
    store = pafs.S3FileSystem(**keys, endpoint_override=minio.endpoint, allow_delayed_open=True)
    for commit in (tmp_path / "_delta_log").glob("*.json"):  # counting rows needs no data files
        with store.open_output_stream(f"{plain_table.removeprefix('s3://')}/_delta_log/{commit.name}") as stream:
            stream.write(commit.read_bytes())

    write(lakekit, plain_table, [1010])
    assert any("continuation-token" in exchange.path for exchange in proxy.exchanges)
    use(minio)
    lakekit.run("checkpoint", plain_table)
    assert len(deltalake.DeltaTable(plain_table, storage_options=minio.storage_options).file_uris()) == 1011
    assert lakekit.run("scan", plain_table, "--count", "--version", 3).stdout == "4\n"

    use(proxy)
    proxy.exchanges.clear()
    assert lakekit.run("scan", plain_table, "--count").stdout == "1011\n"
    assert len(proxy.exchanges) < 20
    assert any("start-after" in exchange.path for exchange in proxy.exchanges)


def test_rival_writers_lose_no_commit(lakekit, minio, plain_table):
    write(lakekit, plain_table, [0])

    def as_lakekit(first):
        write(lakekit, plain_table, range(first, first + 8), "--commit-every", 1)

    def as_deltalake(first):
        for number in range(first, first + 8):
            deltalake.write_deltalake(
                plain_table,
                pa.table({"id": [number], "p": ["x"]}),
                mode="append",
                storage_options=minio.storage_options,
                commit_properties=deltalake.CommitProperties(max_commit_retries=100),
            )

    with ThreadPoolExecutor(4) as pool:
        writers = [as_deltalake, as_lakekit, as_lakekit, as_lakekit]
        for job in [pool.submit(writer, 1 + 8 * place) for place, writer in enumerate(writers)]:
            job.result()
    assert ids_in(lakekit, plain_table) == ids_by_deltalake(minio, plain_table) == list(range(33))
    assert lakekit.rows("info", plain_table)[0]["version"] == 32


@pytest.mark.parametrize("fault", ["accept-drop", "accept-503", "drop", "503", "409"])
def test_a_commit_that_meets_a_fault_lands_once(lakekit, proxy, table, fault):
    write(lakekit, table, [0])
    proxy.choose_fault = first_times(2, lambda exchange: exchange.is_commit, fault)
    write(lakekit, table, [1])
    assert sum(exchange.fault == fault for exchange in proxy.exchanges) == 2
    assert ids_in(lakekit, table) == [0, 1]
    assert lakekit.rows("info", table)[0]["version"] == 1


def test_a_commit_whose_fate_cannot_be_learnt_keeps_its_files_and_says_so(lakekit, proxy, use, table):
    write(lakekit, table, [0])
    proxy.exchanges.clear()
    use(proxy, AWS_MAX_ATTEMPTS="2")
    proxy.choose_fault = lambda _: "accept-503" if any(exchange.is_commit for exchange in proxy.exchanges) else None
    assert "may or may not have landed" in write(lakekit, table, [1], "--txn", "app:1", code=1).stderr
    proxy.choose_fault = lambda _: None
    write(lakekit, table, [1], "--txn", "app:1")
    assert ids_in(lakekit, table) == [0, 1]


def test_rivals_on_a_bad_network_neither_lose_nor_double_a_commit(lakekit, minio, proxy, plain_table):
    proxy.choose_fault = first_times(1, lambda exchange: exchange.is_commit, "accept-503")
    write(lakekit, plain_table, [0])
    proxy.choose_fault = bad_network(60)
    with ThreadPoolExecutor(3) as pool:
        starts = [1, 11, 21]
        list(pool.map(lambda first: write(lakekit, plain_table, range(first, first + 10), "--commit-every", 1), starts))
    accepted = [exchange for exchange in proxy.exchanges if exchange.is_commit and exchange.status == 200]
    assert len(accepted) == 31
    assert any(exchange.fault in ("accept-drop", "accept-503") for exchange in accepted)
    assert ids_by_deltalake(minio, plain_table) == list(range(31))


def test_a_store_that_ignores_the_condition_is_refused_for_writing(lakekit, minio, proxy, table):
    write(lakekit, table, [0])
    before = minio.keys(table)
    proxy.choose_fault = lambda exchange: "200" if exchange.method == "PUT" and ".probe." in exchange.path else None
    assert "does not honour If-None-Match" in write(lakekit, table, [1], code=1).stderr
    assert minio.keys(table) == before
    assert ids_in(lakekit, table) == [0]


def test_a_large_file_goes_up_in_parts_and_a_selective_scan_fetches_little_of_it(lakekit, proxy, table, tmp_path):
    rows = 1_000_000
    noise = np.random.default_rng(1)
    source = pa.table({"id": np.arange(rows), **{name: noise.random(rows) for name in "abc"}})
    pq.write_table(source, tmp_path / "in.parquet", use_dictionary=False, compression="none")
    proxy.choose_fault = first_times(
        1, lambda exchange: exchange.method == "POST" and "uploadId" in exchange.path, "accept-drop"
    )
    lakekit.run("write", table, tmp_path / "in.parquet", "--memory-limit", "64MiB")
    assert sum("partNumber" in exchange.path for exchange in proxy.exchanges) >= 4
    size = lakekit.rows("info", table)[0]["size_bytes"]

    proxy.exchanges.clear()
    assert lakekit.rows("scan", table, "--where", "id between 700000 and 700099") == source[700000:700100].to_pylist()
    fetched = sum(exchange.reply_size for exchange in proxy.exchanges)
    print(f"selective: {fetched} of {size} bytes in {len(proxy.exchanges)} requests")
    assert fetched < 0.05 * size

    proxy.exchanges.clear()
    assert lakekit.run("scan", table, "--format", "null").stdout == f"{rows}\n"
    fetched = sum(exchange.reply_size for exchange in proxy.exchanges)
    print(f"full: {fetched} of {size} bytes in {len(proxy.exchanges)} requests")
    assert fetched < 1.05 * size and len(proxy.exchanges) < 25


def test_a_certificate_is_verified(lakekit, minio, use, table, tmp_path):
    pem = tmp_path / "server.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test".split()
    subprocess.run(
        ["openssl", *request, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", pem],
        check=True,
        capture_output=True,
    )
    with Proxy(minio, certificate=pem) as secure:
        use(secure)
        assert "AWS_CA_BUNDLE" in lakekit.refusal("info", table)
        assert secure.exchanges == []
        use(secure, AWS_CA_BUNDLE=str(pem))
        write(lakekit, table, [1])
        assert ids_in(lakekit, table) == [1]


def test_credentials_come_from_a_profile_and_never_show(lakekit, minio, use, table, tmp_path):
    (tmp_path / "keys").write_text(f"[edge]\naws_access_key_id = {KEY_ID}\naws_secret_access_key = {SECRET}\n")
    no_keys = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
    use(minio, **no_keys, AWS_SHARED_CREDENTIALS_FILE=str(tmp_path / "keys"), AWS_PROFILE="edge")
    write(lakekit, table, [1])
    stored = b"".join(path.read_bytes() for path in (minio.bucket_folder / table.split("/")[3]).rglob("xl.meta"))
    assert b"commitInfo" in stored and SECRET.encode() not in stored and KEY_ID.encode() not in stored

    use(minio, **no_keys)
    assert "no credentials were found" in lakekit.refusal("info", table)
    use(minio, AWS_SECRET_ACCESS_KEY="mistyped-secret")
    refusal = lakekit.refusal("info", table)
    assert "SignatureDoesNotMatch" in refusal and "mistyped-secret" not in refusal
    use(minio)
    assert "NoSuchBucket" in lakekit.refusal("info", "s3://absent/t")


def test_devices_sync_over_a_bad_network_and_send_no_finished_file_twice(
    lakekit, minio, proxy, use, plain_table, tmp_path
):
    devices = [tmp_path / name for name in "abc"]
    for place, device in enumerate(devices):
        write(lakekit, device, range(6 * place, 6 * place + 6), "--commit-every", 1, "--partition-by", "p")
    use(proxy, AWS_MAX_ATTEMPTS="1")

    def uploads():
        return [exchange for exchange in proxy.exchanges if exchange.is_data_upload and exchange.status == 200]

    for place, device in enumerate(devices):
        ways = iter([None, "accept-503"])
        proxy.choose_fault = lambda exchange, ways=ways: next(ways, "503") if exchange.is_data_upload else None
        lakekit.run("sync", device, plain_table, code=1)
        assert len(uploads()) == 2 * (place + 1)

    faults = 30
    proxy.choose_fault = bad_network(faults)

    def is_done_once_the_faults_are_spent(device):
        return any(lakekit.run("sync", device, plain_table, code=None).returncode == 0 for _ in range(faults + 1))

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(is_done_once_the_faults_are_spent, devices))
    assert ids_by_deltalake(minio, plain_table) == list(range(18))
    assert len({upload.path for upload in uploads()}) == 18
    # libcurl repeats a request whose connection broke before any answer, so those do not count as finished.
    finished = [upload.path for upload in uploads() if upload.fault != "accept-drop"]
    assert len(finished) == len(set(finished))


def test_a_follower_outlasts_an_outage_and_stops_on_sigterm(lakekit, minio, proxy, use, table, tmp_path):
    write(lakekit, tmp_path, [0])
    use(proxy, AWS_MAX_ATTEMPTS="1")
    proxy.choose_fault = lambda _: "drop"
    command = [*lakekit.argv, "sync", tmp_path, table, "--follow", "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as follower:
        try:
            wait_until(lambda: proxy.exchanges, follower)
            write(lakekit, tmp_path, [1])
            status = lakekit.rows("sync", tmp_path, table, "--status")[0]
            assert (status["pending_files"], status["target_reached"]) == (2, False)
            proxy.choose_fault = lambda _: None
            wait_until(lambda: lakekit.rows("sync", tmp_path, table, "--status")[0]["pending_commits"] == 0, follower)
        finally:
            follower.send_signal(signal.SIGTERM)
        assert json.loads(follower.stdout.read())["files_sent"] == 2
    assert follower.returncode == 0
    assert ids_in(lakekit, table) == [0, 1]


def test_the_bandwidth_limit_holds_on_the_wire(lakekit, table, tmp_path):
    pq.write_table(pa.table({"x": np.random.default_rng(1).random(40_000)}), tmp_path / "in.parquet")
    lakekit.run("write", tmp_path / "t", tmp_path / "in.parquet")
    start = time.monotonic()
    sent = lakekit.rows("sync", tmp_path / "t", table, "--bandwidth", "300kB")[0]["bytes_sent"]
    assert time.monotonic() - start >= sent / 300_000
