"""Seeded Arrow tables of any shape, and their values in forms that can be compared exactly."""

import base64
import datetime
import decimal
import math
import struct
import uuid

from harness import peer

pa = peer("pyarrow")

EPOCH = datetime.datetime(1970, 1, 1)
DIGITS = {"ms": 3, "us": 6, "ns": 9}
INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64(), pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
FLOAT_CODES = {16: "e", 32: "f", 64: "d"}
types = pa.types


def flat_type(rng):
    unit, digits = rng.choice(list(DIGITS)), rng.choice([1, 9, 10, 18, 19, 38, rng.randint(1, 38)])
    return rng.choice(
        [
            pa.bool_(),
            rng.choice(INTEGERS),
            rng.choice(INTEGERS),
            rng.choice([pa.float16(), pa.float32(), pa.float64(), pa.float64()]),
            pa.decimal128(digits, rng.randint(0, digits)),
            pa.string(),
            pa.string(),
            rng.choice([pa.binary(), pa.binary(rng.randint(1, 20))]),
            rng.choice([pa.date32(), pa.time32(unit) if unit == "ms" else pa.time64(unit)]),
            pa.timestamp(unit, rng.choice([None, "UTC"])),
        ]
    )


def random_field(rng, name, depth):
    shape = rng.random() if depth > 0 else 1
    if shape < 0.17:
        kind = pa.list_(random_field(rng, "element", depth - 1))
    elif shape < 0.32:
        kind = pa.struct([random_field(rng, f"f{i}", depth - 1) for i in range(rng.randint(1, 3))])
    elif shape < 0.4:
        kind = pa.map_(rng.choice([pa.string(), pa.int32()]), random_field(rng, "value", depth - 1))
    else:
        kind = flat_type(rng)
    return pa.field(name, kind, nullable=rng.random() < 0.8)


def integer_range(kind):
    if types.is_decimal(kind):
        return 1 - 10**kind.precision, 10**kind.precision - 1
    if types.is_date(kind):
        return -700_000, 2_900_000
    if types.is_time(kind):
        return 0, 86_400 * 10 ** DIGITS[kind.unit] - 1
    if types.is_timestamp(kind):
        return -9 * 10 ** (9 + DIGITS[kind.unit]), 9 * 10 ** (9 + DIGITS[kind.unit])
    if types.is_unsigned_integer(kind):
        return 0, 2**kind.bit_width - 1
    return -(2 ** (kind.bit_width - 1)), 2 ** (kind.bit_width - 1) - 1


def rounded(number, kind):
    code = FLOAT_CODES[kind.bit_width]
    return struct.unpack(code, struct.pack(code, number))[0]


def flat_value(rng, kind):
    if types.is_boolean(kind):
        return rng.random() < 0.3
    if types.is_floating(kind):
        odd = rng.choice([math.nan, math.inf, -math.inf, 0.0, -0.0, 6e-8])
        return rounded(odd if rng.random() < 0.02 else rng.uniform(-1000, 1000), kind)
    if types.is_string(kind):
        start = rng.choice(["", "", "shared-prefix/", "x" * 62])
        return start + "".join(rng.choices('abz é€😀"', k=rng.choice([0, 1, 3, 9])))
    if types.is_binary(kind):
        return rng.choice([b"", b"\xff" * 70]) + rng.randbytes(rng.randint(0, 12))
    if types.is_fixed_size_binary(kind):
        return rng.randbytes(kind.byte_width)
    low, high = integer_range(kind)
    number = rng.choice([low, high, max(low, rng.randint(-9, 9)), *[rng.randint(low, high)] * 5])
    return decimal.Decimal(f"{number}e-{kind.scale}") if types.is_decimal(kind) else number


def flat_values(rng, kind, count):
    """Unique, few, in runs or sorted, or one of these and then another, since encoders choose by the data."""
    if count > 1 and rng.random() < 0.2:
        return flat_values(rng, kind, count // 2) + flat_values(rng, kind, count - count // 2)
    pool = [flat_value(rng, kind) for _ in range(rng.choice([1, 3, 40, count + 1]))]
    values = rng.choices(pool, k=count)
    return sorted(values, key=lambda value: (value != value, value)) if rng.random() < 0.4 else values


def random_values(rng, field, count):
    kind = field.type
    if types.is_struct(kind):
        columns = [random_values(rng, child, count) for child in kind]
        values = [dict(zip(kind.names, row, strict=True)) for row in zip(*columns, strict=True)]
    elif types.is_nested(kind):
        lengths = rng.choices([0, 1, 2, 5], k=count)
        items = iter(random_values(rng, kind.item_field if types.is_map(kind) else kind.value_field, sum(lengths)))
        values = [[next(items) for _ in range(length)] for length in lengths]
        if types.is_map(kind):
            key = str if types.is_string(kind.key_type) else int
            values = [[(key(index), item) for index, item in enumerate(row)] for row in values]
    else:
        values = flat_values(rng, kind, count)
    nulls = rng.choice([0, 0, 0.02, 0.5, 0.98, 1]) if field.nullable else 0
    return [None if rng.random() < nulls else value for value in values]


def random_table(rng, rows, depth):
    """Column `n` numbers the rows."""
    fields = [random_field(rng, f"c{i}", depth) for i in range(rng.randint(2, 6))]
    arrays = [pa.array(random_values(rng, field, rows), field.type) for field in fields]
    if rng.random() < 0.25:
        fields += [pa.field("id", pa.uuid()), pa.field("nothing", pa.null())]
        ids = pa.array(random_values(rng, pa.field("id", pa.binary(16)), rows), pa.binary(16))
        arrays += [pa.ExtensionArray.from_storage(pa.uuid(), ids), pa.nulls(rows)]
    schema = pa.schema([pa.field("n", pa.int64(), nullable=False), *fields])
    return pa.table([pa.array(range(rows), pa.int64()), *arrays], schema=schema)


def exact_values(array):
    """Times as integers, and floats as text, so that NaN equals itself and the zeros differ."""
    array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    kind = array.type
    if types.is_struct(kind):
        columns = [exact_values(array.field(index)) for index in range(kind.num_fields)]
        values = list(zip(*columns, strict=True))
    elif types.is_nested(kind):
        items, offsets = exact_values(array.values), array.offsets.to_pylist()
        values = [items[offsets[row] : offsets[row + 1]] for row in range(len(array))]
    elif types.is_floating(kind):
        values = [repr(value) for value in array.to_pylist()]
    elif types.is_temporal(kind):
        values = array.view(pa.int32() if kind.bit_width == 32 else pa.int64()).to_pylist()
    else:
        values = array.to_pylist()
    return [value if valid else None for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)]


def clock_text(ticks, unit):
    seconds, fraction = divmod(ticks, 10 ** DIGITS[unit])
    return f"{(EPOCH + datetime.timedelta(seconds=seconds)).isoformat()}.{fraction:0{DIGITS[unit]}}"


def flat_json(value, kind):
    """What `--format jsonl` prints for one of `exact_values`."""
    if types.is_decimal(kind):
        return f"{value:f}"
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, uuid.UUID):
        return str(value)
    if types.is_date(kind):
        return (EPOCH + datetime.timedelta(days=value)).date().isoformat()
    if types.is_time(kind):
        return clock_text(value, kind.unit)[11:]
    if types.is_timestamp(kind):
        return clock_text(value, kind.unit) + ("Z" if kind.tz else "")
    return value


def matches_json(printed, value, kind):
    if printed is None or value is None:
        return printed is value
    if types.is_struct(kind):
        return list(printed) == kind.names and all(map(matches_json, printed.values(), value, [f.type for f in kind]))
    if types.is_map(kind) and types.is_string(kind.key_type):
        printed = [{"key": key, "value": item} for key, item in printed.items()]
    if types.is_nested(kind):
        item_type = kind.field(0).type
        return len(printed) == len(value) and all(map(matches_json, printed, value, [item_type] * len(value)))
    if types.is_floating(kind):
        return repr(rounded(float(printed), kind)) == value
    return printed == flat_json(value, kind)
