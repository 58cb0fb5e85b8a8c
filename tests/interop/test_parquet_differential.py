"""Random schemas, values, writer options and filters, against pyarrow in both directions.

LAKEKIT_SEEDS=1000 runs more of them. The seeds take turns with the kernels, unless LAKEKIT_SIMD names some.
"""

import json
import math
import operator
import os
import random

import pytest
from harness import peer
from random_tables import exact_values, flat_json, flat_value, matches_json, random_table

pa, pq, duckdb = peer("pyarrow"), peer("pyarrow.parquet"), peer("duckdb")

SEEDS = range(int(os.environ.get("LAKEKIT_SEEDS", "24")))
ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "FLOAT": ["BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@pytest.fixture(autouse=True)
def kernels(seed, monkeypatch):
    """A name that this CPU cannot run leaves the choice to lakekit, which takes its best."""
    if "LAKEKIT_SIMD" not in os.environ:
        monkeypatch.setenv("LAKEKIT_SIMD", ["avx512", "avx2", "portable"][seed % 3])


def leaves_of(path):
    schema = pq.read_metadata(path).schema
    return [schema.column(index) for index in range(len(schema))]


def write_bare(table, path, **options):
    """Plain pages and no statistics: nothing to get wrong, and nothing to prune by."""
    pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False, **options)
    return path


def write_with_pyarrow(rng, table, path):
    small_decimals = rng.random() < 0.5
    leaves = leaves_of(write_bare(table.slice(0, 0), path, store_decimal_as_integer=small_decimals))
    encoded = [leaf for leaf in leaves if rng.random() < 0.5]
    pq.write_table(
        table,
        path,
        store_decimal_as_integer=small_decimals,
        compression=rng.choice(["none", "snappy", "zstd", "lz4"]),
        data_page_version=rng.choice(["1.0", "2.0"]),
        row_group_size=rng.randint(table.num_rows // 5 + 1, table.num_rows + 1),
        data_page_size=rng.choice([50, 1000, 1 << 20]),
        write_batch_size=rng.choice([7, 100, 1024]),
        dictionary_pagesize_limit=rng.choice([100, 1 << 20]),
        use_dictionary=[leaf.path for leaf in leaves if leaf not in encoded],
        column_encoding={leaf.path: rng.choice(["PLAIN", *ENCODINGS[leaf.physical_type]]) for leaf in encoded},
        write_page_index=rng.random() < 0.7,
        write_page_checksum=rng.random() < 0.5,
    )
    return path


def write_with_lakekit(lakekit, rng, source, path, *, any_encoding):
    rows = pq.read_metadata(source).num_rows
    flags = ["--compression", rng.choice(["none", "snappy", "zstd"]), "--page-version", rng.choice([1, 2])]
    flags += ["--row-group-rows", rng.randint(rows // 4 + 1, 2 * rows + 1), "--threads", rng.choice([1, 3])]
    flags += ["--page-rows", rng.choice([rows // 20 + 1, 1100, 30000]), "--page-size", rng.choice([300, 1 << 20])]
    lakekit.run("rewrite", source, path, "--quiet")
    for leaf in leaves_of(path):
        name = leaf.path.replace(".list.", ".")
        if rng.random() < 0.5:
            flags += ["--bloom-filter", name]
        if any_encoding and rng.random() < 0.6:
            dictionary = [] if leaf.physical_type == "BOOLEAN" else ["dictionary"]
            flags += ["--encoding", f"{name}={rng.choice(['plain', *dictionary, *ENCODINGS[leaf.physical_type]])}"]
    lakekit.run("rewrite", source, path, *flags, "--quiet")
    return path


def rows_for(rng):
    return rng.choice([1, 9, 300, 300, 2500])


@pytest.mark.parametrize("seed", SEEDS)
def test_lakekit_reads_what_pyarrow_writes(lakekit, tmp_path, seed):
    rng = random.Random(seed)
    table = random_table(rng, rows_for(rng), depth=3)
    path = write_with_pyarrow(rng, table, tmp_path / "theirs.parquet")
    lines = lakekit.run("scan", path, "--format", "jsonl", "--threads", rng.choice([1, 3])).stdout.split("\n")[:-1]
    rows = [json.loads(line, parse_int=lambda text: -0.0 if text == "-0" else int(text)) for line in lines]
    assert list(rows[0]) == table.column_names
    for field in table.schema:
        for row, value in zip(rows, exact_values(table[field.name]), strict=True):
            assert matches_json(row[field.name], value, field.type), (field, row["n"], row[field.name], value)


def check_statistics(path):
    file = pq.ParquetFile(path)
    for index in range(file.num_row_groups):
        group, rows = file.metadata.row_group(index), file.read_row_group(index)
        for chunk in map(group.column, range(group.num_columns)):
            if chunk.path_in_schema not in rows.column_names or chunk.path_in_schema in ("id", "nothing"):
                continue
            column, found = rows[chunk.path_in_schema], chunk.statistics
            assert found.null_count == column.null_count
            values = [value for value in exact_values(column) if value is not None]
            if not found.has_min_max or column.type == pa.float16():
                assert not values or pa.types.is_floating(column.type) or pa.types.is_binary(column.type)
            elif pa.types.is_temporal(column.type):
                assert (found.min_raw, found.max_raw) == (min(values), max(values))
            elif chunk.physical_type == "BYTE_ARRAY":
                assert found.min <= min(values) and max(values) <= found.max
            else:
                values = list(map(float, values)) if pa.types.is_floating(column.type) else values
                assert (found.min, found.max) == (min(values), max(values))


@pytest.mark.parametrize("seed", SEEDS)
def test_pyarrow_reads_what_lakekit_writes(lakekit, tmp_path, seed):
    rng = random.Random(1_000_000 + seed)
    table = random_table(rng, rows_for(rng), depth=3)
    source = tmp_path / "source.parquet"
    pq.write_table(table, source, use_dictionary=rng.random() < 0.5)
    path = write_with_lakekit(lakekit, rng, source, tmp_path / "ours.parquet", any_encoding=True)
    back = pq.ParquetFile(path, page_checksum_verification=True, arrow_extensions_enabled=True).read()
    back.validate(full=True)
    assert back.schema.equals(table.schema)
    for name in table.column_names:
        assert exact_values(back[name]) == exact_values(table[name]), table.schema.field(name)
    check_statistics(path)


def literal(value, kind):
    if pa.types.is_floating(kind):
        return f"CAST('{value.replace('inf', 'Infinity').replace('nan', 'NaN')}' AS DOUBLE)"
    if pa.types.is_string(kind):
        return f"'{value}'"
    if pa.types.is_date(kind):
        return f"DATE '{flat_json(value, kind)}'"
    if pa.types.is_timestamp(kind):
        return f"TIMESTAMP '{flat_json(value, kind).rstrip('Z')}'"
    return str(flat_json(value, kind))


def sql_order(value, kind):
    """NaN is the greatest value and equals itself."""
    if not pa.types.is_floating(kind):
        return value
    return (1, 0) if math.isnan(float(value)) else (0, float(value))


def has_literals(kind):
    checks = ["is_boolean", "is_integer", "is_floating", "is_decimal", "is_string", "is_date"]
    return any(getattr(pa.types, check)(kind) for check in checks) or (
        pa.types.is_timestamp(kind) and kind.unit != "ns"
    )


def random_comparison(rng, table):
    """SQL, and for each row True, False or None."""
    field = rng.choice(list(table.schema))
    name, kind, values = field.name, field.type, exact_values(table[field.name])
    if not has_literals(kind) or rng.random() < 0.1:
        return f"{name} IS NULL", [value is None for value in values]
    outsider = exact_values(pa.array([flat_value(rng, kind)], kind))[0]
    operands = [outsider if value is None or rng.random() < 0.2 else value for value in rng.choices(values, k=3)]
    keys = [None if value is None else sql_order(value, kind) for value in values]
    if rng.random() < 0.2:
        wanted = [sql_order(operand, kind) for operand in operands]
        listed = ", ".join(literal(operand, kind) for operand in operands)
        return f"{name} IN ({listed})", [None if key is None else key in wanted for key in keys]
    sign, operand = rng.choice(["=", *COMPARISONS]), sql_order(operands[0], kind)
    truth = [None if key is None else COMPARISONS[sign](key, operand) for key in keys]
    return f"{name} {sign} {literal(operands[0], kind)}", truth


def random_filter(rng, table, depth=2):
    shape = rng.random() if depth > 0 else 1
    if shape > 0.45:
        return random_comparison(rng, table)
    left, left_truth = random_filter(rng, table, depth - 1)
    if shape < 0.12:
        return f"NOT ({left})", [None if truth is None else not truth for truth in left_truth]
    right, right_truth = random_filter(rng, table, depth - 1)
    word, decisive = rng.choice([("AND", False), ("OR", True)])
    pairs = zip(left_truth, right_truth, strict=True)
    truth = [decisive if decisive in pair else None if None in pair else not decisive for pair in pairs]
    return f"({left}) {word} ({right})", truth


@pytest.mark.parametrize("seed", SEEDS)
def test_pruned_scans_equal_unpruned_ones(lakekit, tmp_path, seed):
    rng = random.Random(2_000_000 + seed)
    table = random_table(rng, rng.choice([200, 1500]), depth=1)
    bare = write_bare(table, tmp_path / "bare.parquet")
    theirs = write_with_pyarrow(rng, table, tmp_path / "theirs.parquet")
    ours = write_with_lakekit(lakekit, rng, bare, tmp_path / "ours.parquet", any_encoding=True)
    everything = lakekit.run("scan", bare, "--format", "jsonl").stdout.split("\n")
    for _ in range(6):
        where, truth = random_filter(rng, table)
        wanted = [everything[row] for row in range(table.num_rows) if truth[row]]
        for path in (bare, theirs, ours):
            found = lakekit.run("scan", path, "--where", where, "--format", "jsonl").stdout.split("\n")[:-1]
            assert found == wanted, (path.name, where)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_filters_on_many_batches_of_nested_rows_agree_with_pyarrow(lakekit, tmp_path, seed):
    rng = random.Random(4_000_000 + seed)
    pool = random_table(rng, 1500, depth=3)
    table = pool.take([row for start in rng.choices(range(1400), k=200) for row in range(start, start + 100)])
    source = write_with_pyarrow(rng, table, tmp_path / "theirs.parquet")
    if rng.random() < 0.4:
        source = write_with_lakekit(lakekit, rng, source, tmp_path / "ours.parquet", any_encoding=True)
    numbers = table["n"].to_pylist()
    where, truth = random_filter(rng, pool)
    filters = [(where, [bool(truth[number]) for number in numbers])]
    filters += [(f"n % {step} = 0", [n % step == 0 for n in numbers]) for step in (1, rng.choice([2, 30, 700]))]
    for where, chosen in filters:
        flags = rng.choice([[], ["--map"], ["--threads", 3], ["--memory-limit", "32MiB"]])
        lakekit.run("scan", source, "--where", where, "--output", tmp_path / "out.parquet", *flags, refereed=False)
        found = pq.ParquetFile(tmp_path / "out.parquet", arrow_extensions_enabled=True).read()
        wanted = table.filter(chosen)
        for name in table.column_names:
            same = found[name].equals(wanted[name]) or exact_values(found[name]) == exact_values(wanted[name])
            assert same, (where, flags, table.schema.field(name))


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_duckdb_prunes_by_our_statistics_and_bloom_filters(lakekit, tmp_path, seed):
    rng = random.Random(3_000_000 + seed)
    table = random_table(rng, 2500, depth=0)
    bare = write_bare(table, tmp_path / "bare.parquet")
    ours = write_with_lakekit(lakekit, rng, bare, tmp_path / "ours.parquet", any_encoding=False)
    database = duckdb.connect(config={"threads": 1})
    database.execute("SET TimeZone = 'UTC'")
    for _ in range(8):
        where, _ = random_comparison(rng, table)
        found, wanted = (database.sql(f"SELECT n FROM '{path}' WHERE {where}").fetchall() for path in (ours, bare))
        assert found == wanted, where
