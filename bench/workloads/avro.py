"""Just enough Avro encoding to make Hudi tables."""

import json
import struct
from datetime import UTC, date, datetime, timedelta
from typing import Any

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def varint(number: int) -> bytes:
    code = (number << 1) ^ (number >> 63)
    out = bytearray()
    while code > 127:
        out.append(code & 127 | 128)
        code >>= 7
    return bytes([*out, code])


def sized(data: bytes) -> bytes:
    return varint(len(data)) + data


def record(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    """A record type whose fields are all optional."""
    members = [{"name": field, "type": ["null", kind], "default": None} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": members}


def items(encoded: list[bytes]) -> bytes:
    return (varint(len(encoded)) if encoded else b"") + b"".join(encoded) + b"\0"


def encode_complex(kind: dict[str, Any], value: Any) -> bytes:
    match kind.get("logicalType", kind["type"]):
        case "record":
            return b"".join(encode(field["type"], value.get(field["name"])) for field in kind["fields"])
        case "array":
            return items([encode(kind["items"], item) for item in value])
        case "map":
            return items([sized(key.encode()) + encode(kind["values"], item) for key, item in dict(value).items()])
        case "decimal":
            return int(value.scaleb(kind["scale"])).to_bytes(kind["size"], "big", signed=True)
        case "date":
            return varint((value - date(1970, 1, 1)).days)
        case "timestamp-micros":
            return varint((value - EPOCH) // timedelta(microseconds=1))
    raise ValueError(kind)


def encode(kind: Any, value: Any) -> bytes:
    match kind:
        case ["null", inner]:
            return b"\0" if value is None else b"\2" + encode(inner, value)
        case "int" | "long":
            return varint(value)
        case "string":
            return sized(value.encode())
        case "bytes":
            return sized(value)
        case "boolean" | "float" | "double":
            return struct.pack({"boolean": "?", "float": "<f", "double": "<d"}[kind], value)
    return encode_complex(kind, value)


def container(kind: Any, value: Any) -> bytes:
    """An object container file of one value."""
    sync = bytes(range(16))
    header = encode({"type": "map", "values": "string"}, {"avro.schema": json.dumps(kind), "avro.codec": "null"})
    return b"Obj\1" + header + sync + varint(1) + sized(encode(kind, value)) + sync
