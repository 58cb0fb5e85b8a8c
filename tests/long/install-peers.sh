#!/bin/sh
# Installs what the S3 and Spark tests run against, under $LAKEKIT_PEERS (default: ~/.cache/lakekit-peers).
#
#   install-peers.sh [minio] [spark] [spark-s3] [hudi]      default: minio spark hudi
#
# minio needs micromamba; spark needs Java 17, Maven and Python's venv module; spark-s3 adds 600 MB of Hadoop jars.
# hudi needs what spark needs, and brings a Spark of its own, since Hudi 1.0 runs on Spark 3.5.
set -eu
peers=${LAKEKIT_PEERS:-$HOME/.cache/lakekit-peers}
[ $# -gt 0 ] || set -- minio spark hudi

jar() { # FOLDER GROUP NAME VERSION
  [ -f "$peers/$1/$3-$4.jar" ] || mvn -q -B dependency:copy -Dartifact="$2:$3:$4" -DoutputDirectory="$peers/$1"
}

for part; do
  case $part in
  minio)
    [ -x "$peers/minio/bin/minio" ] ||
      micromamba create -q -y -p "$peers/minio" -c conda-forge minio-server=2025.01.20.14.49.07
    ;;
  spark)
    jar jars io.delta delta-spark_2.13 4.0.1
    jar jars io.delta delta-storage 4.0.1
    [ -x "$peers/spark/bin/pip" ] || python3 -m venv "$peers/spark"
    "$peers/spark/bin/pip" install -q --no-compile pyspark==4.0.1
    ;;
  spark-s3)
    jar s3-jars org.apache.hadoop hadoop-aws 3.4.1
    jar s3-jars software.amazon.awssdk bundle 2.24.6
    ;;
  hudi)
    jar hudi-jars org.apache.hudi hudi-spark3.5-bundle_2.12 1.0.2
    [ -x "$peers/hudi/bin/pip" ] || python3 -m venv "$peers/hudi"
    "$peers/hudi/bin/pip" install -q --no-compile pyspark==3.5.6
    ;;
  *)
    echo "install-peers.sh: unknown part '$part'; choose from minio, spark, spark-s3 and hudi" >&2
    exit 2
    ;;
  esac
done
