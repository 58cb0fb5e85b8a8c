"""What every writer's adapter shares: a job, with its schema and rows as Arrow has them."""

import base64
import datetime
import decimal
import json
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

UNITS = {"3": "ms", "": "us", "9": "ns"}
TICKS_PER_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}
PLAIN_TYPES = {"boolean": "bool", "byte": "int8", "short": "int16", "int": "int32", "long": "int64", "date": "date32"}


class NotClaimed(Exception):
    """The engine does not say that it can do this."""


def field_of(described: dict[str, Any]) -> pa.Field:
    return pa.field(described["name"], type_of(described["type"]), described["nullable"])


def type_of(described: str | dict[str, Any]) -> pa.DataType:
    if isinstance(described, dict):
        ((kind, parts),) = described.items()
        fields = [field_of(part) for part in parts]
        return pa.struct(fields) if kind == "struct" else pa.list_(*fields) if kind == "list" else pa.map_(*fields)
    name, *numbers = re.findall(r"\w+", described)
    if name in ("time", "timestamp", "timestamp_ntz"):
        unit = UNITS["".join(numbers)]
        if name == "time":
            return pa.time32(unit) if unit == "ms" else pa.time64(unit)
        return pa.timestamp(unit, "UTC" if name == "timestamp" else None)
    if name == "decimal":
        return pa.decimal128(*map(int, numbers))
    if name == "fixed_binary":
        return pa.binary(int(numbers[0]))
    return pa.uuid() if name == "uuid" else pa.type_for_alias(PLAIN_TYPES.get(name, name))


def ticks_of(text: str, unit: str) -> int:
    whole, _, fraction = text.removesuffix("Z").partition(".")
    since = datetime.datetime.fromisoformat(whole) - datetime.datetime(1970, 1, 1)
    return since // datetime.timedelta(seconds=1) * TICKS_PER_SECOND[unit] + int(fraction)


def value_of(spelled: Any, kind: pa.DataType) -> object:
    if spelled is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: value_of(spelled[field.name], field.type) for field in kind}
    if pa.types.is_map(kind):
        pairs = spelled.items() if isinstance(spelled, dict) else [(pair["key"], pair["value"]) for pair in spelled]
        return [(value_of(key, kind.key_type), value_of(item, kind.item_type)) for key, item in pairs]
    if pa.types.is_list(kind):
        return [value_of(item, kind.value_type) for item in spelled]
    if pa.types.is_timestamp(kind):
        return ticks_of(spelled, kind.unit)
    if pa.types.is_time(kind):
        return ticks_of(f"1970-01-01T{spelled}", kind.unit)
    if pa.types.is_date(kind):
        return datetime.date.fromisoformat(spelled)
    if pa.types.is_decimal(kind):
        return decimal.Decimal(spelled)
    if pa.types.is_floating(kind):
        return float(spelled)
    if pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind):
        return base64.b64decode(spelled)
    return uuid.UUID(spelled).bytes if kind == pa.uuid() else spelled


@dataclass(frozen=True)
class Job:
    described: dict[str, Any]
    output: str

    @property
    def is_table(self) -> bool:
        return bool(self.described["format"] == "delta")

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.described["options"])

    def rows_of(self, operation: dict[str, Any]) -> pa.Table:
        schema = pa.schema(map(field_of, self.described["schema"]))
        columns = [
            pa.array([value_of(row[field.name], field.type) for row in operation["rows"]], field.type)
            for field in schema
        ]
        return pa.Table.from_arrays(columns, schema=schema)

    def file_rows(self) -> pa.Table:
        """For an engine that writes only Parquet files."""
        if self.is_table:
            raise NotClaimed("it writes no Delta tables")
        return self.rows_of(self.described["operations"][0])

    def for_each_operation(self, perform: Callable[[dict[str, Any]], object]) -> None:
        """An operation with `must_fail` is judged by what it leaves in the table."""
        for operation in self.described["operations"]:
            try:
                perform(operation)
            except Exception:
                if not operation.get("must_fail"):
                    raise


def read_job(path: str, output: str) -> Job:
    with open(path, encoding="utf-8") as file:
        return Job(json.load(file), output)
