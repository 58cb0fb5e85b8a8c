"""Each of Parquet's rules fires on a file of pyarrow's that was changed to break it, and not before the change."""

import io
import struct
from dataclasses import dataclass, field
from decimal import Decimal
from operator import setitem
from xml.etree import ElementTree

import pytest
from harness import peer
from thrift_editor import BINARY, DOUBLE, I8, I16, I32, I64, LIST, STRUCT, TRUE, EditedFile, List, Struct

pa = peer("pyarrow")
pq = peer("pyarrow.parquet")

NUMBERS = [5, 3, 9, 1, 100, 7, 8, 2]
TEXTS = ["b", "a", None, "zz", "é", "c", None, "d"]
REALS = [1.5, 0.0, float("nan"), 2.5]
LISTS = [[1, 2], [3], None, [], [4, 5]]
PAIRS = [{"a": 1, "b": 2}, None, {"a": 3, "b": 4}]
MAPS = pa.array([[(1, 2)]], pa.map_(pa.int32(), pa.int32()))
ALP_EXAMPLE = [1500.0, float("nan"), 2500.0, 333.5]
DECIMALS = pa.array([Decimal("-1.5"), Decimal("300.25")], pa.decimal128(5, 2))
POINT = struct.pack("<BIdd", 1, 1, 10, 20)
DICTIONARY = {"use_dictionary": True}
V2 = {"data_page_version": "2.0"}
DELTA = {"column_encoding": "DELTA_BINARY_PACKED"}
BLOOM = {"bloom_filter_options": {"c": {"ndv": 10}}}
NO_NAMES = b"\1\0\0"


@dataclass
class Case:
    rule: str
    edit: object = None  # after the pages are laid out
    values: object = field(default_factory=lambda: NUMBERS)
    options: dict = field(default_factory=dict)
    pages: object = None  # before that


def long(number):
    return struct.pack("<q", number)


def double(number):
    return struct.pack("<d", number)


def logical(number, *fields, converted=None):
    def annotate(file):
        file.schema[1].put(10, STRUCT, Struct((number, STRUCT, Struct(*fields))))
        if converted is not None:
            file.schema[1].put(6, I32, converted)

    return annotate


def both(*edits):
    return lambda file: [edit(file) for edit in edits]


def variant(metadata, value, nullable=False, **typed):
    fields = [pa.field("metadata", pa.binary(), False), pa.field("value", pa.binary(), nullable or bool(typed))]
    fields += [pa.field(name, pa.int64()) for name in typed]
    return pa.array([{"metadata": metadata, "value": value, **typed}], pa.struct(fields))


def extent(*bounds, types=(1,)):
    box = Struct(*((number, DOUBLE, bound) for number, bound in enumerate(bounds, 1)))
    return lambda file: file.chunk.meta.put(17, STRUCT, Struct((1, STRUCT, box), (2, LIST, List(I32, types))))


def levels(*values):
    """Each as a run of one."""
    return struct.pack("<I", 2 * len(values)) + b"".join(bytes([2, value]) for value in values)


def sorted_by(*columns):
    return {"sorting_columns": [pq.SortingColumn(*column) for column in columns]}


def empty_group():
    return Struct((1, LIST, List(STRUCT)), (2, I64, 0), (3, I64, 0))


def alp(place=0, byte=0):
    """Stores AlpEncoding.md's example, with one byte changed."""
    page = bytearray(struct.pack("<BBBiIBBHqB", 0, 0, 10, 4, 4, 4, 3, 1, 3335, 15))
    page += struct.pack("<QHd", 11665 | 11665 << 15 | 21665 << 30, 1, float("nan"))
    page[place] = byte

    def store(file):
        file.page.replace(levels(1, 1, 1, 1) + page)
        file.page.detail[2] = file.chunk.meta[13][0][2] = 10
        file.chunk.meta[2] = List(I32, [3, 10])

    return store


def drop_index(file):
    file.chunk.fields.pop(4)
    file.chunk.fields.pop(5)


CASES = [
    Case("file.magic", lambda f: setitem(f.data, 0, 0)),
    Case("file.extent", lambda f: setitem(f.chunk.meta, 7, 1 << 40)),
    Case("file.extent", lambda f: setitem(f.chunks[1].meta, 9, 4), PAIRS),
    Case("file.version", lambda f: setitem(f.footer, 1, 7)),
    Case("file.rows", lambda f: setitem(f.footer, 3, 9)),
    Case("file.orders", lambda f: f.footer[7].append(f.footer[7][0])),
    Case("file.orders", lambda f: setitem(f.footer[7], 0, Struct((2, STRUCT, Struct())))),
    Case("file.orders-missing", lambda f: f.footer.pop(7)),
    Case("thrift.syntax", lambda f: setitem(f.data, 4, 0x1F)),
    Case("thrift.required", lambda f: f.footer.pop(1)),
    Case("thrift.required", lambda f: f.chunk.bounds.pop(4)),
    Case("thrift.required", pages=lambda f: f.page.detail.pop(3)),
    Case("thrift.type", lambda f: f.group.put(7, I32, 0)),
    Case("thrift.enum", lambda f: setitem(f.chunk.meta, 4, 99)),
    Case("thrift.union", lambda f: f.schema[1][10].put(12, STRUCT, Struct()), TEXTS),
    Case("thrift.string", lambda f: setitem(f.footer, 6, b"\xff")),
    Case("thrift.length", lambda f: setattr(f, "after_footer", b"\0")),
    Case("schema.tree", lambda f: setitem(f.schema[0], 5, 2)),
    Case("schema.element", lambda f: f.schema[1].pop(3)),
    Case("schema.element", lambda f: f.schema[1].pop(2), DECIMALS),
    Case("schema.group", lambda f: f.schema[1].put(1, I32, 1), PAIRS),
    Case("schema.names", lambda f: setitem(f.schema[3], 4, b"a"), PAIRS),
    Case("schema.annotation", logical(6, converted=6)),
    Case("schema.decimal", lambda f: (setitem(f.schema[1], 8, 7), setitem(f.schema[1][10][5], 2, 7)), DECIMALS),
    Case("schema.converted-type", lambda f: setitem(f.schema[1], 7, 1), DECIMALS),
    Case("schema.converted-type", lambda f: setitem(f.schema[1], 6, 19), TEXTS),
    Case("schema.converted-missing", lambda f: f.schema[1].pop(6), TEXTS),
    Case("schema.nesting", lambda f: setitem(f.schema[2], 3, 1), LISTS),
    Case("schema.nesting", lambda f: setitem(f.schema[3], 3, 1), MAPS),
    Case("schema.legacy-nesting", None, LISTS, {"use_compliant_nested_type": False}),
    Case("schema.variant", logical(16), PAIRS),
    Case(
        "schema.variant",
        both(logical(16), lambda f: f.schema[4].put(6, I32, 14)),
        variant(NO_NAMES, None, typed_value=1),
    ),
    Case("schema.variant-repetition", logical(16), variant(NO_NAMES, b"\0", nullable=True)),
    Case("deprecated", lambda f: f.schema[1].pop(10), TEXTS),
    Case("row-group.columns", lambda f: f.group[1].pop(), PAIRS),
    Case("row-group.rows", lambda f: (setitem(f.group, 3, 7), setitem(f.footer, 3, 7))),
    Case("row-group.sizes", lambda f: setitem(f.group, 2, 1)),
    Case("row-group.first-offset", lambda f: setitem(f.group, 5, 5)),
    Case("row-group.offset", lambda f: (setitem(f.group, 5, 5), f.footer[4].insert(0, empty_group()))),
    Case("row-group.ordinal", lambda f: f.group.put(7, I16, 3)),
    Case("row-group.sorting", None, NUMBERS, sorted_by((0,))),
    Case("row-group.sorting", None, [1, 2, None], sorted_by((0, False, True))),
    Case("row-group.sorting", None, [{"a": 2, "b": 1}, {"a": 2, "b": 3}], sorted_by((0,), (1, True))),
    Case("row-group.shape", None, PAIRS, pages=lambda f: f.page.replace(levels(2, 1, 2) + long(1) + long(3))),
    Case("chunk.metadata", lambda f: f.chunk.fields.pop(3)),
    Case("chunk.column", lambda f: setitem(f.chunk.meta[3], 0, b"other")),
    Case("chunk.column", lambda f: setitem(f.chunk.meta, 1, 5)),
    Case("chunk.size", lambda f: setitem(f.chunk.meta, 7, f.chunk.meta[7] - 1)),
    Case("chunk.uncompressed-size", lambda f: setitem(f.chunk.meta, 6, 1)),
    Case("chunk.values", lambda f: setitem(f.chunk.meta, 5, 9)),
    Case("chunk.offset", lambda f: setitem(f.chunk.meta, 9, f.chunk.meta[9] + 1), NUMBERS, DICTIONARY),
    Case("chunk.dictionary-offset", lambda f: setitem(f.chunk.meta, 9, f.chunk.meta.pop(11)), NUMBERS, DICTIONARY),
    Case("chunk.encodings", lambda f: setitem(f.chunk.meta, 2, List(I32, [3]))),
    Case("chunk.dictionary-only", lambda f: setitem(f.chunk.meta, 2, List(I32, [3, 8]))),
    Case("chunk.encoding-stats", lambda f: setitem(f.chunk.meta[13][0], 2, 8)),
    Case("page.header", pages=lambda f: setitem(f.page.header, 1, 3)),
    Case("page.crc", None, NUMBERS, {"write_page_checksum": True}, lambda f: setitem(f.page.body, -1, 1)),
    Case("page.compression", None, NUMBERS, {"compression": "snappy"}, lambda f: setitem(f.page.header, 2, 3)),
    Case("page.encoding-type", pages=lambda f: setitem(f.page.detail, 2, 6)),
    Case("page.encoding", pages=lambda f: f.page.replace(f.page.body[:-1])),
    Case("page.encoding", None, NUMBERS, DELTA | V2, lambda f: setitem(f.page.body, f.page.detail[5] + 3, 3)),
    Case("page.encoding", None, ALP_EXAMPLE, pages=alp(3, 5)),
    Case("page.encoding", None, ALP_EXAMPLE, pages=alp(7, 5)),
    Case("page.encoding", None, ALP_EXAMPLE, pages=alp(12, 5)),
    Case("page.encoding", None, ALP_EXAMPLE, pages=alp(32, 4)),
    Case("page.framing", None, ALP_EXAMPLE, pages=alp(31, 0x80)),
    Case("page.framing", None, NUMBERS, DELTA, lambda f: f.page.replace(f.page.body[:-1])),
    Case("page.padding", pages=lambda f: f.page.replace(f.page.body + b"\0")),
    Case("page.levels", None, PAIRS, pages=lambda f: f.page.replace(levels(3, 0, 2) + long(3))),
    Case("page.levels", None, [[1]], pages=lambda f: f.page.replace(levels(1) + levels(3) + long(1))),
    Case("page.counts", None, TEXTS, V2, lambda f: setitem(f.page.detail, 2, 0)),
    Case(
        "page.row-boundary",
        values=[[1]] * 5,
        pages=lambda f: f.chunk.pages[1].replace(levels(1) + levels(3) + long(1)),
    ),
    Case("dictionary.position", None, NUMBERS, DICTIONARY, lambda f: f.chunk.pages.pop(0)),
    Case("dictionary.position", None, NUMBERS, DICTIONARY, lambda f: f.chunk.pages.append(f.page)),
    Case("dictionary.index", None, NUMBERS, DICTIONARY, lambda f: setitem(f.page.detail, 1, 7)),
    Case("dictionary.sorted", None, NUMBERS, DICTIONARY, lambda f: f.page.detail.put(3, TRUE, True)),
    Case("value.range", logical(10, (1, I8, 8), (2, TRUE, False), converted=11), pa.array([256], pa.int32())),
    Case("value.range", lambda f: (setitem(f.schema[1], 8, 4), setitem(f.schema[1][10][5], 2, 4)), DECIMALS),
    Case("value.range", lambda f: f.schema[1].put(6, I32, 8), [-1]),
    Case("value.range", logical(11)),
    Case("value.utf8", logical(1, converted=0), [b"\xc3"]),
    Case("value.document", logical(12, converted=19), [b"{}", b"NaN"]),
    Case("value.document", logical(13, converted=20), [b"\6\0\0\0\0"]),
    Case("value.document", logical(17), [POINT[:-1]]),
    Case("value.variant", logical(16), variant(b"\2\0\0", b"\0")),
    Case("value.variant", logical(16), variant(b"\1\2\0\1\2ab", b"\2\2\1\0\0\1\2\0\0")),
    Case("value.variant", logical(16), variant(NO_NAMES, b"\0", typed_value=1)),
    Case("statistics.bounds", lambda f: setitem(f.chunk.statistics, 5, long(99))),
    Case("statistics.bounds", lambda f: setitem(f.chunk.statistics, 2, long(2))),
    Case("statistics.bounds", lambda f: setitem(f.chunk.statistics, 5, b"zz"), TEXTS),
    Case("statistics.bounds", lambda f: setitem(f.chunk.statistics, 6, b"\0\0\0"), DECIMALS),
    Case("statistics.bounds", lambda f: setitem(f.chunk.statistics, 5, long(1)), pa.array([1, 1 << 63], pa.uint64())),
    Case("statistics.bounds", pages=lambda f: f.page.detail.put(5, STRUCT, Struct((6, BINARY, long(2))))),
    Case("statistics.exact", lambda f: f.chunk.statistics.put(5, BINARY, long(101)).put(7, TRUE, True)),
    Case("statistics.bound-size", lambda f: setitem(f.chunk.statistics, 5, b"\x64")),
    Case("statistics.bound-value", lambda f: f.chunk.statistics.put(5, BINARY, b"\xff").put(7, TRUE, False), TEXTS),
    Case("statistics.signed-order", lambda f: f.chunk.statistics.put(1, BINARY, "é".encode()), TEXTS),
    Case("statistics.nan-bound", lambda f: setitem(f.chunk.statistics, 5, double(float("nan"))), REALS),
    Case("statistics.zero", lambda f: setitem(f.chunk.statistics, 6, double(0.0)), REALS),
    Case("statistics.undefined-order", lambda f: setitem(f.footer[7], 0, Struct((9, STRUCT, Struct())))),
    Case("statistics.null-count", lambda f: setitem(f.chunk.statistics, 3, 0), TEXTS),
    Case("statistics.negative-count", lambda f: setitem(f.chunk.statistics, 3, -1)),
    Case("statistics.nan-count", lambda f: f.chunk.statistics.put(9, I64, 0), REALS),
    Case("statistics.counts-missing", lambda f: f.chunk.statistics.pop(3)),
    Case("statistics.distinct-count", lambda f: f.chunk.statistics.put(4, I64, 3)),
    Case("statistics.histogram", lambda f: setitem(f.chunk.meta[16][2], 0, 1), LISTS),
    Case("statistics.bytes", lambda f: setitem(f.chunk.meta[16], 1, 1), TEXTS),
    Case("statistics.geospatial", both(logical(17), extent(0, 9, 0, 30)), [POINT]),
    Case("statistics.geospatial", both(logical(17), extent(0, 10, 0, 30, types=[2])), [POINT]),
    Case("page-index.length", lambda f: f.chunk.bounds[3].pop()),
    Case("offset-index.location", lambda f: setitem(f.chunk.offsets[1][1], 1, 4)),
    Case("offset-index.first-row", lambda f: setitem(f.chunk.offsets[1][1], 3, 5)),
    Case("column-index.offset-index", drop_index),
    Case("column-index.bounds", lambda f: setitem(f.chunk.bounds[2], 1, long(3))),
    Case("column-index.order", lambda f: setitem(f.chunk.bounds, 4, 2)),
    Case("column-index.nulls", lambda f: setitem(f.chunk.bounds[1], 0, True)),
    Case("column-index.nulls", lambda f: setitem(f.chunk.bounds[5], 1, 0), TEXTS),
    Case("column-index.no-values", lambda f: setitem(f.chunk.bounds[2], 1, long(0)), [1, 2, 3, 4, None]),
    Case("bloom-filter.size", lambda f: setitem(f.chunk.bloom, 1, 31), NUMBERS, BLOOM),
    Case("bloom-filter.values", lambda f: setattr(f.chunk, "bloom_bits", bytes(f.chunk.bloom[1])), TEXTS, BLOOM),
]


def written(values, options):
    sink = io.BytesIO()
    layout = {"compression": "none", "use_dictionary": False, "data_page_version": "1.0"}
    layout |= {"max_rows_per_page": 4, "write_batch_size": 4}
    pq.write_table(pa.table({"c": values}), sink, write_page_index=True, store_schema=False, **layout | options)
    return EditedFile(sink.getvalue())


def stored(file, path, pages=None, edit=None):
    if pages:
        pages(file)
    file.lay_out()
    if edit:
        edit(file)
    path.write_bytes(file.to_bytes())
    return path


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_the_rule_fires(lakekit, tmp_path, case):
    rule = f"parquet.{case.rule}"
    sound = stored(written(case.values, case.options if case.edit or case.pages else {}), tmp_path / "sound.parquet")
    assert [found for found in lakekit.findings(sound) if found["severity"] != "advice" or found["rule"] == rule] == []
    lakekit.expect_broken(
        stored(written(case.values, case.options), tmp_path / "x.parquet", case.pages, case.edit), rule
    )


def test_every_rule_has_a_case(lakekit):
    rules = {row["rule"] for row in lakekit.rows("verify", "--rules") if row["rule"].startswith("parquet.")}
    assert rules == {f"parquet.{case.rule}" for case in CASES}


@pytest.mark.parametrize(
    ("values", "options", "edit"),
    [
        (NUMBERS, {}, lambda f: f.chunk.statistics.put(5, BINARY, long(500)).put(7, TRUE, False)),
        (TEXTS, {}, lambda f: f.chunk.statistics.put(4, I64, 6)),
        (LISTS, {}, lambda f: setitem(f.chunk.statistics, 3, 0)),
        ([None, "z", "z", "a"], sorted_by((0, True, True)), None),
        ([{"a": 1, "b": 5}, {"a": 1, "b": 4}, {"a": 2, "b": 9}, None], sorted_by((0,), (1, True)), None),
        ([POINT], {}, both(logical(17), extent(170, 10, 20, 20))),
        (variant(b"\1\2\0\1\2ab", b"\2\2\0\1\0\1\2\0\0"), {}, logical(16)),
        (variant(NO_NAMES, None, typed_value=1), {}, logical(16)),
        (NUMBERS, {}, lambda f: f.footer.put(77, BINARY, b"a field of the future")),
    ],
)
def test_what_the_format_allows_passes(lakekit, tmp_path, values, options, edit):
    lakekit.run("verify", stored(written(values, options), tmp_path / "x.parquet", edit=edit), "--strict")


def test_sound_alp_passes(lakekit, tmp_path):
    done = lakekit.run("verify", stored(written(ALP_EXAMPLE, {}), tmp_path / "x.parquet", alp()), "--strict")
    assert "not checked" not in done.stderr


def test_a_finding_tells_claim_and_truth_in_every_form(lakekit, tmp_path):
    path = stored(
        written(NUMBERS, {}), tmp_path / "a<&>.parquet", edit=lambda f: setitem(f.chunk.statistics, 5, long(9))
    )
    (found,) = lakekit.rows("verify", path, "--deep", "--junit", tmp_path / "report.xml", code=1)
    assert [found[key] for key in ("rule", "file", "place", "claim", "truth")] == [
        "parquet.statistics.bounds",
        str(path),
        "row group 0, column 'c'",
        "max_value is 9",
        "the greatest value is 100",
    ]
    (failed,) = ElementTree.parse(tmp_path / "report.xml").findall(".//testcase[failure]")
    assert (failed.get("name"), failed[0].get("message")) == (found["rule"], found["problem"])
    assert found["problem"] in lakekit.run("verify", path, "--deep", "--format", "table", code=1).stdout
    lakekit.run("verify", path)


def test_what_is_not_checked_is_said(lakekit, tmp_path):
    path = stored(written(NUMBERS, {}), tmp_path / "x.parquet", edit=logical(99))
    assert "not checked" in lakekit.run("verify", path, "--strict").stderr
    lakekit.expect_broken(path, "lakekit.unchecked")


def test_damage_that_breaks_no_rule_of_the_format_is_found_by_the_seal(lakekit, tmp_path):
    (tmp_path / "in.csv").write_text("a\n1\n")
    path = tmp_path / "x.parquet"
    lakekit.run("rewrite", tmp_path / "in.csv", path)
    path.write_bytes(path.read_bytes().replace(b"lakekit version", b"lakekit Version"))
    lakekit.expect_broken(path, "lakekit.damage")
