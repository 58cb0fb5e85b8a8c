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

EXIT_REFUSED = 1
EXIT_BROKEN = 2
EXIT_NOT_CLAIMED = 77
DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


class NotClaimed(Exception):
    """The engine does not say that it can do this."""


@dataclass(frozen=True)
class Request:
    path: str
    version: int | None
    where: str | None

    @property
    def is_table(self) -> bool:
        return os.path.isdir(self.path)


def clock(ticks: int, unit: str) -> str:
    digits = DIGITS[unit]
    seconds, fraction = divmod(ticks, 10**digits)
    moment = datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=seconds)
    return f"{moment.isoformat()}.{fraction:0{digits}d}"


def spell_nested(value: pa.Scalar) -> object:
    kind = value.type
    if pa.types.is_struct(kind):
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


def answer(read: Callable[[Request], pa.Table]) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("verb")
    parser.add_argument("path")
    parser.add_argument("--version", type=int)
    parser.add_argument("--where")
    parser.add_argument("--format")
    options = parser.parse_args()
    try:
        if options.verb != "scan":
            raise NotClaimed(options.verb)
        table = read(Request(options.path, options.version, options.where))
    except Exception as error:
        print(" ".join(str(error).split()), file=sys.stderr)
        return EXIT_NOT_CLAIMED if isinstance(error, NotClaimed) else EXIT_REFUSED
    try:
        for row in range(table.num_rows):
            print(json.dumps({name: spell(table[name][row]) for name in table.column_names}))
    except Exception as error:
        print(f"the adapter failed: {error!r}", file=sys.stderr)
        return EXIT_BROKEN
    return 0


def serve(read: Callable[[Request], pa.Table]) -> None:
    code = answer(read)
    sys.stdout.flush()
    os._exit(code)  # the engines' own threads can abort an orderly shutdown
