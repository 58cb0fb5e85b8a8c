"""Runs in Spark's own environment: executes each pickled SQL statement on standard input in one local session."""

import os
import pickle
import sys

# The JVM inherits standard output, so the replies go out on a copy of it.
replies = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

from pyspark.sql import SparkSession  # noqa: E402

builder = SparkSession.builder
for name, value in pickle.load(sys.stdin.buffer).items():
    builder = builder.config(name, value)
spark = builder.getOrCreate()
spark.sparkContext.setLogLevel("ERROR")

while sys.stdin.buffer.peek(1):
    try:
        reply = [row.asDict(recursive=True) for row in spark.sql(pickle.load(sys.stdin.buffer)).collect()]
    except Exception as error:
        reply = "\n".join(line for line in str(error).splitlines() if not line.startswith("\t"))
    pickle.dump(reply, replies)
    replies.flush()
spark.stop()
