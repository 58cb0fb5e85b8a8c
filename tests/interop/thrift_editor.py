"""Takes a Parquet file apart, so that a test can falsify any field of it, and puts it together again.

A struct is a `Struct`, whose fields are reached by their ids in parquet.thrift.
"""

import io
import struct

TRUE, FALSE, I8, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12


class List(list):
    def __init__(self, kind, items=()):
        super().__init__(items)
        self.kind = kind


class Struct(dict):
    def __init__(self, *fields):
        super().__init__()
        self.kinds = {}
        for field in fields:
            self.put(*field)

    def put(self, number, kind, value):
        self.kinds[number], self[number] = kind, value
        return self


def read_varint(stream):
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte - 128 + 128 * read_varint(stream)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def decode(stream, kind=STRUCT):
    if kind <= I8:
        return stream.read(1)[0] == TRUE if kind < I8 else stream.read(1)[0]
    if kind <= I64:
        code = read_varint(stream)
        return -(code + 1) // 2 if code % 2 else code // 2
    if kind == DOUBLE:
        return struct.unpack("<d", stream.read(8))[0]
    if kind == BINARY:
        return stream.read(read_varint(stream))
    if kind == LIST:
        size, inner = divmod(stream.read(1)[0], 16)
        return List(inner, [decode(stream, inner) for _ in range(size if size < 15 else read_varint(stream))])
    fields, number = Struct(), 0
    while header := stream.read(1)[0]:
        step, inner = divmod(header, 16)
        number = number + step if step else decode(stream, I16)
        fields.put(number, inner, inner == TRUE if inner < I8 else decode(stream, inner))
    return fields


def encode(value, kind=STRUCT):
    if kind <= I8:
        return bytes([value if kind == I8 else TRUE if value else FALSE])
    if kind <= I64:
        return varint(2 * value if value >= 0 else -2 * value - 1)
    if kind == DOUBLE:
        return struct.pack("<d", value)
    if kind == BINARY:
        return varint(len(value)) + value
    if kind == LIST:
        return bytes([0xF0 + value.kind]) + varint(len(value)) + b"".join(encode(item, value.kind) for item in value)
    out = b""
    for number, item in sorted(value.items()):
        inner = value.kinds[number]
        header = encode(item, inner) if inner < I8 else bytes([inner])
        out += header + encode(number, I16) + (b"" if inner < I8 else encode(item, inner))
    return out + b"\0"


class Page:
    def __init__(self, stream):
        self.header = decode(stream)
        self.body = bytearray(stream.read(self.header[3]))
        self.detail = self.header.get(5) or self.header.get(7) or self.header[8]

    def replace(self, body):
        """For a page that is not compressed."""
        self.body = body
        self.header[2] = self.header[3] = len(body)


class Chunk:
    def __init__(self, stream, fields):
        self.fields, self.meta = fields, fields[3]
        self.statistics = self.meta.get(12)
        start = stream.seek(self.meta.get(11) or self.meta[9])
        self.pages = []
        while stream.tell() < start + self.meta[7]:
            self.pages.append(Page(stream))

        def structure_at(offset):
            return offset and stream.seek(offset) and decode(stream)

        self.offsets, self.bounds = structure_at(fields.get(4)), structure_at(fields.get(6))
        self.bloom = structure_at(self.meta.get(14))
        self.bloom_bits = self.bloom and stream.read(self.bloom[1])

    def write_pages(self, out):
        start, places = len(out), []
        self.meta.pop(11, None)
        for page in self.pages:
            stored = encode(page.header) + page.body
            if 7 in page.header:
                self.meta.put(11, I64, self.meta.get(11, len(out)))
            else:
                places.append((len(out), len(stored)))
            out += stored
        self.meta[9], self.meta[7] = places[0][0], len(out) - start
        self.meta[6] = self.meta[7] + sum(page.header[2] - len(page.body) for page in self.pages)
        for location, place in zip(self.offsets[1] if self.offsets else [], places, strict=False):
            location[1], location[2] = place

    def write_indexes(self, out):
        for number, index in ((4, self.offsets), (6, self.bounds)):
            if index and number in self.fields:
                self.fields[number], self.fields[number + 1] = len(out), len(encode(index))
                out += encode(index)
        if self.bloom:
            self.meta[14], self.meta[15] = len(out), len(encode(self.bloom) + self.bloom_bits)
            out += encode(self.bloom) + self.bloom_bits


class EditedFile:
    """A file of one row group. Change its pages, call `lay_out`, change the rest, and call `to_bytes`."""

    def __init__(self, content):
        stream = io.BytesIO(content)
        stream.seek(len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
        self.footer = decode(stream)
        self.schema, self.group = self.footer[2], self.footer[4][0]
        self.chunks = [Chunk(stream, fields) for fields in self.group[1]]
        self.chunk = self.chunks[0]
        self.page = self.chunk.pages[0]
        self.data = bytearray()
        self.after_footer = b""

    def lay_out(self):
        """Makes every offset and size true of the pages as they are now."""
        self.data = bytearray(b"PAR1")
        for chunk in self.chunks:
            chunk.write_pages(self.data)
        self.group.update({2: sum(chunk.meta[6] for chunk in self.chunks), 5: 4, 6: len(self.data) - 4})

    def to_bytes(self):
        for chunk in self.chunks:
            chunk.write_indexes(self.data)
        footer = encode(self.footer) + self.after_footer
        return self.data + footer + len(footer).to_bytes(4, "little") + b"PAR1"
