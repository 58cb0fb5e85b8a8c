#!/usr/bin/env python3
"""lakekit from Python, through the C API and nothing but ctypes.

    lakekit_ctypes.py LIBRARY TABLE [WHERE]

A scan has Arrow's `__arrow_c_stream__`, so pyarrow, Polars and DuckDB read it without a copy, and anything that has
that method can be written.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int64, c_void_p, py_object
from typing import Any

CAPSULE_NAME = b"arrow_array_stream"
new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class LakekitError(Exception):
    """Its arguments are the message and the code."""


class ArrowArrayStream(ctypes.Structure):
    _fields_ = [
        ("get_schema", c_void_p),
        ("get_next", c_void_p),
        ("get_last_error", c_void_p),
        ("release", ctypes.CFUNCTYPE(None, c_void_p)),
        ("private_data", c_void_p),
    ]

    def __del__(self) -> None:
        if self.release:  # unless a consumer has taken it over
            self.release(ctypes.addressof(self))


def c_options(options: dict[str, object]) -> Any:
    """`partition_by="day"` becomes "partition-by=day"."""
    texts = [f"{name.replace('_', '-')}={'true' if value is True else value}" for name, value in options.items()]
    return (c_char_p * (len(texts) + 1))(*(text.encode() for text in texts))


class Table:
    def __init__(self, library: str, path: str, **options: object) -> None:
        self.handle = c_void_p()
        self.library = ctypes.CDLL(library)
        self.call("lakekit_open", path.encode(), c_options(options), byref(self.handle))

    def __del__(self) -> None:
        if self.handle:
            self.library.lakekit_close(self.handle)

    def call(self, name: str, *arguments: object) -> None:
        function = self.library[name]
        function.restype = c_void_p
        if error := c_void_p(function(*arguments)):
            self.library.lakekit_error_message.restype = c_char_p
            facts = self.library.lakekit_error_message(error).decode(), self.library.lakekit_error_code(error)
            self.library.lakekit_error_free(error)
            raise LakekitError(*facts)

    def scan(self, **options: object) -> "Scan":
        return Scan(self, options)

    def write(self, rows: Any, **options: object) -> int:
        return self.change("lakekit_write", rows, options)

    def upsert(self, rows: Any, **options: object) -> int:
        return self.change("lakekit_upsert", rows, options)

    def change(self, name: str, rows: Any, options: dict[str, object]) -> int:
        capsule, version = rows.__arrow_c_stream__(), c_int64()
        stream = c_void_p(capsule_pointer(capsule, CAPSULE_NAME))
        self.call(name, self.handle, stream, c_options(options), byref(version))
        return version.value


class Scan:
    """Each consumer gets a scan of its own. Keep this object until the consumer has taken it."""

    def __init__(self, table: Table, options: dict[str, object]) -> None:
        self.table, self.options = table, options
        self.streams: list[ArrowArrayStream] = []

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        stream = ArrowArrayStream()
        self.table.call("lakekit_scan", self.table.handle, c_options(self.options), byref(stream))
        self.streams.append(stream)
        return new_capsule(ctypes.addressof(stream), CAPSULE_NAME, None)


def main() -> None:
    import pyarrow as pa

    library, path, *where = sys.argv[1:]
    print(pa.table(Table(library, path).scan(where=where[0] if where else "true")))


if __name__ == "__main__":
    main()
