"""A MinIO server on loopback, and a proxy in front of it that fails on request."""

import contextlib
import http.client
import http.server
import os
import socket
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from harness import PATIENCE_SECONDS, missing, wait_until

PEERS = Path(os.environ.get("LAKEKIT_PEERS", Path.home() / ".cache" / "lakekit-peers"))
KEY_ID, SECRET, BUCKET = "test-key-id", "test-secret-key", "lake"


def client_environment(endpoint, **more):
    """Variables that point a client at `endpoint`, and hide whatever the machine has for AWS."""
    return {
        **{name: "" for name in os.environ if name.startswith("AWS_")},
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY_ID,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_REGION": "us-east-1",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
        "NO_PROXY": "127.0.0.1",
        **more,
    }


class Minio:
    def __init__(self, folder):
        program = PEERS / "minio" / "bin" / "minio"
        if not program.exists():
            missing("MinIO (run tests/long/install-peers.sh)")
        self.bucket_folder = folder / "data" / BUCKET
        self.bucket_folder.mkdir(parents=True)
        # Bound but not listening: the server may still take the port, and nobody else is handed it.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.port = self.reservation.getsockname()[1]
        self.endpoint = f"http://127.0.0.1:{self.port}"
        self.log = folder / "minio.log"
        settings = {"MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET, "HOME": str(folder)}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [program, "server", "--quiet", "--address", f"127.0.0.1:{self.port}", folder / "data"],
                env={**settings, "MINIO_BROWSER": "off", "MINIO_UPDATE": "off"},
                stdout=log,
                stderr=log,
            )

    def __enter__(self):
        try:
            wait_until(self._is_ready, self.process)
        except AssertionError as failure:
            self.__exit__()
            raise RuntimeError(f"MinIO did not start: {self.log.read_text()}") from failure
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.reservation.close()

    def _is_ready(self):
        with contextlib.suppress(OSError), contextlib.closing(self.connect()) as connection:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200
        return False

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def keys(self, url):
        """The objects under an s3:// URL, from the server's own disk."""
        root = self.bucket_folder / url.removeprefix(f"s3://{BUCKET}/")
        return sorted(str(meta.parent.relative_to(root)) for meta in root.rglob("xl.meta"))

    @property
    def storage_options(self):
        """For deltalake."""
        return {
            "AWS_ENDPOINT_URL": self.endpoint,
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_REGION": "us-east-1",
            "AWS_ALLOW_HTTP": "true",
            "AWS_EC2_METADATA_DISABLED": "true",
            "conditional_put": "etag",
        }


@dataclass
class Exchange:
    method: str
    path: str
    body_size: int
    fault: str | None = None
    status: int = 0  # the server's, if it saw the request
    reply_size: int = 0

    @property
    def is_commit(self):
        return self.method == "PUT" and "/_delta_log/" in self.path and self.path.endswith(".json")

    @property
    def is_data_upload(self):
        return self.method == "PUT" and "/_delta_log/" not in self.path and self.path.endswith(".parquet")


class Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def relay(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        exchange = Exchange(self.command, self.path, len(body))
        with self.server.lock:
            self.server.exchanges.append(exchange)
            fault = exchange.fault = self.server.choose_fault(exchange)
        if fault == "delay":
            time.sleep(0.05)
        if fault in (None, "delay", "accept-drop", "accept-503", "cut"):
            headers, reply = self.forward(exchange, body)
        if fault in (None, "delay", "cut"):
            self.answer(exchange.status, headers, reply[: len(reply) // 2] if fault == "cut" else reply)
        elif not fault.endswith("drop"):
            self.answer(int(fault[-3:]), [("Content-Length", "0")], b"")
        self.close_connection = fault in ("drop", "accept-drop", "cut")

    def forward(self, exchange, body):
        with contextlib.closing(self.server.minio.connect()) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            response = connection.getresponse()
            reply = response.read()
        exchange.status, exchange.reply_size = response.status, len(reply)
        headers = [pair for pair in response.getheaders() if pair[0].lower() != "transfer-encoding"]
        if response.getheader("content-length") is None:
            headers.append(("Content-Length", str(len(reply))))
        return headers, reply

    def answer(self, status, headers, reply):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


class Proxy(http.server.ThreadingHTTPServer):
    """Passes requests to one `Minio`. `choose_fault(exchange)` gives None or one of:

    drop, or a status such as 503   the server never sees the request
    accept-drop, accept-503         the server acts on it, and the client is not told
    cut                             the reply's body stops half way
    delay                           the request waits first
    """

    request_queue_size = 64

    def __init__(self, minio, certificate=None):
        super().__init__(("127.0.0.1", 0), Relay)
        self.minio = minio
        self.lock = threading.Lock()
        self.exchanges = []
        self.choose_fault = lambda exchange: None
        self.endpoint = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients are killed, and hang up."""
