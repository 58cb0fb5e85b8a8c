"""Five seeded data sets that look nothing like telemetry: strings, lists, vectors, many columns and odd types."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SYLLABLES = ["ka", "lo", "mi", "ren", "tor", "sha", "vu", "pel", "di", "an", "est", "or", "qui", "ba", "nix", "ul"]
ACCENTED = ["Größe", "café", "Ошибка", "naïve", "日本語", "Überlauf", "señal", "ÉCHEC"]


def words(random: np.random.Generator, count: int) -> list[str]:
    return ["".join(random.choice(SYLLABLES, random.integers(2, 5))) for _ in range(count)]


def picks(random: np.random.Generator, choices: list[str], rows: int) -> pa.Array:
    return pa.array(choices).take(random.integers(0, len(choices), rows))


def digits(random: np.random.Generator, below: int, rows: int) -> pa.Array:
    return pa.array(random.integers(0, below, rows)).cast(pa.string())


def lists(random: np.random.Generator, rows: int, longest: int) -> tuple[pa.Array, pa.Array, int]:
    """The offsets and null mask of lists of which a tenth are null, and how many elements they hold."""
    null = random.random(rows) < 0.1
    offsets = np.concatenate([[0], np.cumsum(np.where(null, 0, random.integers(0, longest + 1, rows)))])
    return pa.array(offsets, pa.int32()), pa.array(null), int(offsets[-1])


def weblog(rows: int = 1_000_000, seed: int = 1) -> pa.Table:
    random = np.random.default_rng(seed)
    plain = words(random, 5000)
    vocabulary = plain + [word.capitalize() for word in plain[:500]] + (ACCENTED + ["timeout", "Timeout"]) * 20
    path = [picks(random, plain, rows), picks(random, plain, rows), digits(random, 10**9, rows)]
    statuses = np.array([200, 301, 304, 404, 500], np.int32)
    return pa.table(
        {
            "address": pc.binary_join_element_wise(*(digits(random, 256, rows) for _ in range(4)), "."),
            "url": pc.binary_join_element_wise("https://example.com", *path, "/"),
            "message": pc.binary_join_element_wise(*(picks(random, vocabulary, rows) for _ in range(8)), " "),
            "method": pa.array(["GET", "POST", "PUT", "DELETE"]).take(
                random.choice(4, rows, p=[0.8, 0.15, 0.04, 0.01])
            ),
            "status": random.choice(statuses, rows, p=[0.8, 0.04, 0.1, 0.05, 0.01]),
            "visitor": random.integers(0, 10**12, rows),
            "bytes": random.integers(0, 10**6, rows),
        }
    )


def nested(rows: int = 500_000, seed: int = 1) -> pa.Table:
    random = np.random.default_rng(seed)
    vocabulary = words(random, 2000)
    columns = {
        "id": random.integers(0, 1_000_000, rows),
        "position": pa.StructArray.from_arrays([random.random(rows, np.float32) for _ in "xyz"], list("xyz")),
    }
    offsets, null, count = lists(random, rows, 32)
    columns["counts"] = pa.ListArray.from_arrays(offsets, random.integers(0, 10_000, count, np.int32), mask=null)
    offsets, null, count = lists(random, rows, 6)
    columns["tags"] = pa.ListArray.from_arrays(offsets, picks(random, vocabulary, count), mask=null)
    offsets, null, count = lists(random, rows, 4)
    fields = [picks(random, vocabulary, count), np.round(random.random(count) * 100, 2)]
    items = pa.StructArray.from_arrays(fields, ["name", "price"])
    columns["items"] = pa.ListArray.from_arrays(offsets, items, mask=null)
    return pa.table(columns)


def vectors(rows: int = 100_000, seed: int = 1) -> pa.Table:
    values = np.random.default_rng(seed).standard_normal(rows * 128, np.float32)
    offsets = pa.array(np.arange(rows + 1) * 128, pa.int32())
    return pa.table({"id": np.arange(rows), "vector": pa.ListArray.from_arrays(offsets, values)})


def wide(rows: int = 20_000, seed: int = 1) -> pa.Table:
    random = np.random.default_rng(seed)

    def column() -> pa.Array:
        return pa.array(random.choice(np.round(random.normal(0, 100, 500), 3), rows), mask=random.random(rows) < 0.5)

    return pa.table({f"c{number}": column() for number in range(2000)})


def mixed(rows: int = 3_000_000, seed: int = 1) -> pa.Table:
    random = np.random.default_rng(seed)
    unscaled = random.integers(-(10**13), 10**13, rows)
    halves = np.stack([unscaled, unscaled >> 63], axis=1)
    return pa.table(
        {
            "flag": random.random(rows) < 0.5,
            "maybe": pa.array(random.random(rows) < 0.5, mask=random.random(rows) < 0.3),
            "tiny": random.integers(-128, 128, rows, np.int8),
            "small": random.integers(-30_000, 30_000, rows, np.int16),
            "amount": pa.Array.from_buffers(pa.decimal128(38, 4), rows, [None, pa.py_buffer(halves.tobytes())]),
            "sparse": pa.array(random.random(rows), mask=random.random(rows) < 0.99),
            "day": pa.array(np.sort(random.integers(18_000, 20_000, rows, np.int32)), pa.date32()),
        }
    )


MAKERS = {"weblog": weblog, "nested": nested, "vectors": vectors, "wide": wide, "mixed": mixed}
