"""What every adapter shares: the suite's command line, and its spelling of Arrow values as JSON."""

import argparse
import base64
import datetime
import json
import math
import os
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
from jobs import Job, NotClaimed, read_job

__all__ = ["Job", "NotClaimed", "Request", "int96_as_utc", "serve"]

EXIT_REFUSED = 1
EXIT_BROKEN = 2
EXIT_NOT_CLAIMED = 77
DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


@dataclass(frozen=True)
class Request:
    path: str
    version: int | None
    where: str | None
    changes: tuple[int, int] | None  # the first and the last version

    @property
    def is_table(self) -> bool:
        return os.path.isdir(self.path)


def int96_as_utc(table: pa.Table, path: str) -> pa.Table:
    """INT96 says nothing of zones; the suite spells it as UTC."""
    for index, column in enumerate(pq.read_metadata(path).schema):
        if column.physical_type == "INT96":
            table = table.set_column(index, column.name, table[index].cast(pa.timestamp(table[index].type.unit, "UTC")))
    return table


def clock(ticks: int, unit: str) -> str:
    digits = DIGITS[unit]
    seconds, fraction = divmod(ticks, 10**digits)
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
    return f"{moment.isoformat()}.{fraction:0{digits}d}"


def spell_nested(value: pa.Scalar) -> object:
    kind = value.type
    if pa.types.is_struct(kind):
        if kind.get_field_index("metadata") >= 0:
            raise NotClaimed("it gives a variant as its stored fields")
        return {field.name: spell(value[index]) for index, field in enumerate(kind)}
    if not pa.types.is_map(kind):
        return [spell(item) for item in value.values]
    pairs = [(spell(pair[0]), spell(pair[1])) for pair in value.values]
    if kind.key_type in (pa.string(), pa.large_string(), pa.string_view()):
        return dict(pairs)
    return [{"key": key, "value": item} for key, item in pairs]


def spell(value: pa.Scalar) -> object:
    kind = value.type
    if not value.is_valid:
        return None
    if isinstance(kind, pa.JsonType):
        return json.loads(value.as_py())
    if isinstance(kind, pa.BaseExtensionType) and pa.types.is_nested(kind.storage_type):
        return spell(value.value)
    if pa.types.is_nested(kind):
        return spell_nested(value)
    if pa.types.is_timestamp(kind):
        return clock(value.value, kind.unit) + ("Z" if kind.tz else "")
    if pa.types.is_time(kind):
        return clock(value.value, kind.unit).partition("T")[2]
    plain = value.as_py()
    if pa.types.is_decimal(kind):
        return f"{plain:f}"
    if pa.types.is_floating(kind):
        return float(plain) if math.isfinite(plain) else json.dumps(float(plain))
    if isinstance(plain, bytes):
        return base64.b64encode(plain).decode()
    return str(plain) if isinstance(plain, datetime.date | uuid.UUID) else plain


def answer(read: Callable[[Request], pa.Table], write: Callable[[Job], None]) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("verb")
    parser.add_argument("path")
    parser.add_argument("output", nargs="?")
    for flag in ("--version", "--from", "--to"):
        parser.add_argument(flag, type=int)
    for flag in ("--where", "--format"):
        parser.add_argument(flag)
    options = parser.parse_args()
    failure = EXIT_REFUSED
    try:
        if options.verb == "write":
            write(read_job(options.path, options.output))
            return 0
        if options.verb not in ("scan", "changes"):
            raise NotClaimed(options.verb)
        changes = (vars(options)["from"], options.to) if options.verb == "changes" else None
        table = read(Request(options.path, options.version, options.where, changes))
        failure = EXIT_BROKEN
        for row in range(table.num_rows):
            print(json.dumps({name: spell(table[name][row]) for name in table.column_names}))
    except Exception as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return EXIT_NOT_CLAIMED if isinstance(error, NotClaimed) else failure
    return 0


def serve(read: Callable[[Request], pa.Table], write: Callable[[Job], None]) -> None:
    code = answer(read, write)
    sys.stdout.flush()
    os._exit(code)  # the engines' own threads can abort an orderly shutdown
