"""A second reader of `_lakekit/`, after docs/index-format.md. It leaves out the checksums and the block bounds."""

import itertools
import json
import re
import uuid

from harness import peer

pa = peer("pyarrow")

MAP = [{"key": str, "value": str}]
VECTOR = {"storageType": str, "pathOrInlineDv": str, "offset": int, "sizeInBytes": int, "cardinality": int}
ADD = {"path": str, "partitionValues": MAP, "size": int, "modificationTime": int, "dataChange": int, "stats": json}
ADD |= {"tags": MAP, "deletionVector": VECTOR, "baseRowId": int, "defaultRowCommitVersion": int}
ADD |= {"clusteringProvider": str}
COMMIT = {"version": int, "timestamp": int, "inCommitTimestamp": int, "operation": str}
COMMIT |= {"parameters": MAP, "metrics": MAP, "engine": str}


def unzigzag(number):
    return (number >> 1) ^ -(number & 1)


class Input:
    def __init__(self, data):
        self.data = data

    def take(self, size):
        taken, self.data = self.data[:size], self.data[size:]
        assert len(taken) == size
        return taken

    def number(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.number() << 7)

    def field(self):
        return Input(self.take(self.number()))

    def compressed(self):
        size, stored = self.number(), self.field().data
        return stored if len(stored) == size else pa.decompress(stored, size, "zstd").to_pybytes()


def elias(data, is_delta):
    bits = "".join(f"{byte:08b}" for byte in data)
    while "1" in bits:
        length = 2 * bits.index("1") + 1
        number, bits = int(bits[:length], 2), bits[length:]
        if is_delta:
            number, bits = int("1" + bits[: number - 1], 2), bits[number - 1 :]
        yield number - 1


def residues(source, coding, count):
    if coding == 1:
        width = source.number()
        packed = int.from_bytes(source.take((count * width + 7) // 8), "little")
        return [packed >> (i * width) & ((1 << width) - 1) for i in range(count)]
    codes = source.field()
    sizes = [codes.number() for _ in range(3 if count >= 128 else 0)]
    streams = [elias(data, coding == 3) for data in [*map(codes.take, sizes), codes.data]]
    return [next(streams[i % len(streams)]) for i in range(count)]


def integers(source):
    blocks, values = source.field(), []
    while blocks.data:
        count, form, base = blocks.number(), blocks.number(), unzigzag(blocks.number())
        start = unzigzag(blocks.number()) if form & 4 else 0
        scale, steps = (blocks.number(), residues(blocks, form & 3, count)) if form & 3 else (0, [0] * count)
        terms = [base + scale * (unzigzag(step) if form & 8 else step) for step in steps]
        values += [start + total for total in itertools.accumulate(terms)] if form & 4 else terms
    return iter([(value + 2**63) % 2**64 - 2**63 for value in values])


def dictionary(source):
    count, joined = source.number(), Input(source.compressed())
    if count == 1:
        return [joined.data], itertools.repeat(joined.data)
    entries = [joined.take(length) for length in integers(source)]
    return entries, (entries[number] for number in integers(source))


def spell_number(common_scale, *sequences):
    digits, scale, width = map(next, sequences)
    text = str(abs(digits) // 10 ** max(common_scale - scale, 0)).zfill(scale + max(width, 1))
    return "-" * (digits < 0) + (f"{text[:-scale]}.{text[-scale:]}" if scale else text)


def spell_time(ticks, length, separator):
    ticks, fraction = divmod(ticks, 10 ** max(length - 20, 0))
    days, seconds = divmod(ticks, 86400) if length > 10 else (ticks, 0)
    day = f"{days // 372:04}-{days // 31 % 12 + 1:02}-{days % 31 + 1:02}"
    time = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{str(fraction).zfill(length - 20)}"
    return (day + separator + time)[:length]


def texts(source):
    has_patterns, (_, patterns) = source.number(), dictionary(source)
    if not has_patterns:
        yield from (text.decode() for text in patterns)
    numbers = [(source.number(), integers(source), integers(source), integers(source)) for _ in range(source.number())]
    times = [integers(source) for _ in range(source.number())]
    for pattern in patterns:
        number_slots, time_slots, text = iter(numbers), iter(times), ""
        for token in re.findall("(?s)[\3\4].|.", pattern.decode()):
            if token == "\1":
                token = spell_number(*next(number_slots))
            elif token == "\2":
                token = str(uuid.UUID(bytes=source.take(16)))
            elif len(token) == 2:
                token = spell_time(next(next(time_slots)), ord(token[1]), "T" if token[0] == "\3" else " ")
            text += token
        yield text


def fill(skeleton, value_at, path=()):
    if not isinstance(skeleton, dict):
        return value_at(path)
    return {key: fill(child, value_at, (*path, key)) for key, child in skeleton.items()}


def documents(source):
    entries, skeletons = dictionary(source)
    paths = {}
    for entry in entries:
        fill(json.loads(entry), paths.setdefault)
    sequences = {path: texts(source.field()) for path in paths}
    return (fill(json.loads(skeleton), lambda path: json.loads(next(sequences[path]))) for skeleton in skeletons)


def values(source, kind, count):
    if isinstance(kind, dict):
        columns = [column(source, child, count) for child in kind.values()]
        return (dict(zip(kind, row, strict=True)) for row in zip(*columns, strict=True))
    if kind is MAP:
        lengths = list(integers(source))
        entries, maps = iter(column(source, MAP[0], sum(lengths))), [{} for _ in lengths]
        for position, row in itertools.product(range(max(lengths)), range(count)):
            if position < lengths[row]:
                maps[row].update([next(entries).values()])
        return iter(maps)
    return integers(source) if kind is int else (texts if kind is str else documents)(source.field())


def column(source, kind, count):
    source = source.field()
    null_count = source.number()
    if null_count == count:
        return [None] * count
    nulls = integers(source) if null_count else [0] * count
    present = values(source, kind, count - null_count)
    return [None if is_null else next(present) for is_null in nulls]


def sections(path, magic):
    source = Input(path.read_bytes())
    assert source.take(5) == magic + b"\1"
    while (section := source.field()).data:
        source.take(8)
        yield section


def read_index(path):
    """The version, the actions that define the table, and the files."""
    anchor, table, *blocks = sections(path, b"LKIX")
    _timestamp, _fingerprint, actions = table.number(), table.number(), table.compressed()
    files = []
    for block in blocks:
        count, *_sums = (block.number() for _ in range(4))
        files += values(block, ADD, count)
    return anchor.number(), [json.loads(line) for line in actions.splitlines()], files


def read_history(path):
    _anchor, commits = sections(path, b"LKHP")
    return list(values(commits, COMMIT, commits.number()))
