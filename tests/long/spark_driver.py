"""Runs in Spark's own environment: executes each pickled SQL statement on standard input in one local session.

With the statement come the arguments of `DataFrameWriter.save`, if its rows are to be saved and not returned.
"""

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
        statement, saving = pickle.load(sys.stdin.buffer)
        frame = spark.sql(statement)
        reply = frame.write.save(**saving) if saving else [row.asDict(recursive=True) for row in frame.collect()]
    except Exception as error:
        reply = "\n".join(line for line in str(error).splitlines() if not line.startswith("\t"))
    pickle.dump(reply, replies)
    replies.flush()
spark.stop()
