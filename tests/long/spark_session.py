"""One local Spark session with Delta or Hudi, in a process of its own."""

import os
import pickle
import subprocess
from pathlib import Path

from harness import PATIENCE_SECONDS, missing
from s3_server import PEERS

SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.memory": "1500m",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
    "spark.sql.session.timeZone": "UTC",
    # The tables are tiny, and the defaults are for clusters.
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
}
# By the name of the part in install-peers.sh.
FORMAT_SETTINGS = {
    "spark": {
        "spark.driver.extraClassPath": f"{PEERS}/jars/*",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.databricks.delta.retentionDurationCheck.enabled": "false",
        # Spark then holds each version checksum that it finds against its own replay of the log.
        "spark.databricks.delta.checksum.mismatch.fatal": "true",
        "spark.databricks.delta.snapshotPartitions": "1",
    },
    "hudi": {
        "spark.driver.extraClassPath": f"{PEERS}/hudi-jars/*",
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    },
}


class SparkError(Exception):
    pass


class Spark:
    def __init__(self, folder, part="spark"):
        python = PEERS / part / "bin" / "python"
        if not python.exists():
            missing(f"Spark (run tests/long/install-peers.sh {part})")
        self.log = folder / "spark.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [python, Path(__file__).with_name("spark_driver.py")],
                cwd=folder,
                env={**os.environ, "TZ": "UTC", "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(python)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

        pickle.dump({**SETTINGS, **FORMAT_SETTINGS[part]}, self.process.stdin)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=PATIENCE_SECONDS)

    def sql(self, statement, saving=None):
        pickle.dump((statement, saving), self.process.stdin)
        self.process.stdin.flush()
        if not self.process.stdout.peek(1):
            raise SparkError(f"Spark ended: {self.log.read_text()[-3000:]}")
        reply = pickle.load(self.process.stdout)
        if isinstance(reply, str):
            raise SparkError(reply)
        return reply
