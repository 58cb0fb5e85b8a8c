// Parquet files that lakekit's writer cannot make, put together from their levels and bytes.

#include "conformance/suite.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/parquet/format/metadata.hpp"

namespace lakekit::conformance {
namespace {

namespace pq = detail::pq;
using detail::concat;
using namespace std::string_literals;
using enum pq::Repetition;
using pq::Logical;

/// One column in one page. A level is a digit.
struct Stripe {
  std::string_view repetitions = {};
  std::string_view definitions = {};
  std::string values = {};
  pq::Encoding encoding = pq::Encoding::plain;
  pq::Encoding level_encoding = pq::Encoding::rle;
  std::vector<int32_t> dictionary = {};
};

struct StoredCase {
  std::string_view name;
  std::string_view feature;
  std::string_view description;
  std::string_view type;  ///< Of the one column, `value`.
  std::string rows;
  std::vector<pq::SchemaElement> fields;
  std::vector<Stripe> stripes;
  pq::Codec codec = pq::Codec::none;
};

pq::SchemaElement group(pq::Repetition repetition, std::string name, int children, Logical kind = Logical::none) {
  return {.name = std::move(name), .repetition = repetition, .num_children = children, .logical = {.kind = kind}};
}

pq::SchemaElement leaf(pq::Repetition repetition, std::string name, pq::Physical physical = pq::Physical::int32,
                       int32_t length = 0) {
  return {.name = std::move(name), .physical = physical, .type_length = length, .repetition = repetition};
}

std::string ints(const std::vector<int32_t>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(int32_t)};
}

std::string sized(const std::string& bytes) {
  return ints({static_cast<int32_t>(bytes.size())}) + bytes;
}

/// RLE levels are runs of one. BIT_PACKED ones are a bit each, from the most significant.
std::string level_bytes(std::string_view digits, pq::Encoding encoding) {
  std::string bytes(encoding == pq::Encoding::rle ? 0 : detail::bytes_for_bits(digits.size()), '\0');
  for (size_t index = 0; index < digits.size(); ++index) {
    const auto level = static_cast<char>(digits[index] - '0');
    if (encoding == pq::Encoding::rle) {
      bytes += {'\2', level};
    } else {
      bytes[index / 8] = static_cast<char>(bytes[index / 8] | level << (7 - index % 8));
    }
  }
  return encoding == pq::Encoding::rle && !digits.empty() ? sized(bytes) : bytes;
}

// These need no library, so every build makes the same suite. Each takes less than 64 KiB.

std::string gzip_member(const std::string& bytes) {
  const auto size = static_cast<int32_t>(bytes.size());
  const auto crc = static_cast<int32_t>(detail::crc32(detail::as_bytes(bytes)));
  return concat("\x1f\x8b\x08\0\0\0\0\0\0\xff\x01"s, ints({size}).substr(0, 2), ints({~size}).substr(0, 2), bytes,
                ints({crc, size}));
}

std::string brotli_stream(const std::string& bytes) {
  constexpr int32_t is_uncompressed = 1 << 20;
  return concat(ints({static_cast<int32_t>(bytes.size() - 1) << 4 | is_uncompressed}).substr(0, 3), bytes, '\3');
}

/// `bytes` has a run of 100 `a`, which becomes a match that overlaps itself.
std::string lz4_block(const std::string& bytes) {
  constexpr size_t match = 99;
  const auto nibble = [](size_t length) { return std::min<size_t>(length, 15); };
  const auto rest = [](size_t length) {
    return length < 15 ? std::string()
                       : std::string((length - 15) / 255, '\xff') + static_cast<char>((length - 15) % 255);
  };
  const std::string head = bytes.substr(0, bytes.find(std::string(match + 1, 'a')) + 1);
  const std::string tail = bytes.substr(head.size() + match);
  return concat(static_cast<char>(nibble(head.size()) << 4 | 15), rest(head.size()), head, "\1\0"s, rest(match - 4),
                static_cast<char>(nibble(tail.size()) << 4), rest(tail.size()), tail);
}

std::string compressed(pq::Codec codec, const std::string& bytes) {
  const auto hadoop_size = [](const std::string& part) {
    return static_cast<int32_t>(__builtin_bswap32(static_cast<uint32_t>(part.size())));
  };
  switch (codec) {
    case pq::Codec::gzip:
      return gzip_member(bytes.substr(0, bytes.size() / 2)) + gzip_member(bytes.substr(bytes.size() / 2));
    case pq::Codec::brotli:
      return brotli_stream(bytes);
    case pq::Codec::lz4_raw:
      return lz4_block(bytes);
    case pq::Codec::lz4_hadoop:
      return ints({hadoop_size(bytes), hadoop_size(lz4_block(bytes))}) + lz4_block(bytes);
    default:
      return bytes;
  }
}

void append_page(pq::PageHeader header, const std::string& body, pq::ColumnChunk& chunk, std::string& file) {
  const std::string stored = compressed(chunk.codec, body);
  header.uncompressed_size = static_cast<int32_t>(body.size());
  header.compressed_size = static_cast<int32_t>(stored.size());
  header.crc = detail::crc32(detail::as_bytes(stored));
  const size_t start = file.size();
  pq::encode_page_header(header, file);
  const auto header_size = static_cast<int64_t>(file.size() - start);
  file += stored;
  chunk.encodings |= pq::bit_of(header.encoding);
  chunk.uncompressed_size += header_size + header.uncompressed_size;
  chunk.compressed_size += header_size + header.compressed_size;
}

pq::ColumnChunk append_chunk(const Stripe& stripe, pq::Physical physical, pq::Codec codec, std::string& file) {
  const auto values = static_cast<int32_t>(stripe.definitions.size());
  pq::ColumnChunk chunk = {
      .physical = physical, .codec = codec, .encodings = pq::bit_of(stripe.level_encoding), .num_values = values};
  if (!stripe.dictionary.empty()) {
    chunk.dictionary_page_offset = static_cast<int64_t>(file.size());
    append_page({.type = pq::PageType::dictionary,
                 .num_values = static_cast<int32_t>(stripe.dictionary.size()),
                 .encoding = stripe.encoding},
                ints(stripe.dictionary), chunk, file);
  }
  chunk.data_page_offset = static_cast<int64_t>(file.size());
  append_page({.num_values = values, .encoding = stripe.encoding, .definition_encoding = stripe.level_encoding},
              concat(level_bytes(stripe.repetitions, pq::Encoding::rle),
                     level_bytes(stripe.definitions, stripe.level_encoding), stripe.values),
              chunk, file);
  return chunk;
}

void add_stored(Suite& suite, const StoredCase& stored) {
  const Schema schema = suite.schema(concat("value ", stored.type));
  const Rows rows = suite.take(parse_rows(stored.rows, schema));
  const std::string name = concat("parquet/", stored.name);
  const Check check = {.name = name,
                       .feature = concat("parquet/", stored.feature),
                       .description = std::string(stored.description),
                       .path = name + "/data.parquet",
                       .expected = name + "/expected.jsonl",
                       .ordered = true};
  std::string& file = suite.files[check.path] = pq::magic;
  pq::FileMetadata footer = {.schema = {group(required, "schema", 1)}, .num_rows = static_cast<int64_t>(rows.size())};
  pq::RowGroup& row_group = footer.row_groups.emplace_back(pq::RowGroup{.num_rows = footer.num_rows});
  for (const pq::SchemaElement& field : stored.fields) {
    footer.schema.push_back(field);
    if (!field.physical) continue;
    const Stripe& stripe = stored.stripes[row_group.columns.size()];
    row_group.columns.push_back(append_chunk(stripe, *field.physical, stored.codec, file));
  }
  pq::encode_footer(footer, file);
  suite.expect(check, rows, schema);
}

void add_legacy_lists(Suite& suite) {
  const auto add = [&suite](std::string_view name, std::string_view description, std::string_view type,
                            std::string rows, std::vector<pq::SchemaElement> fields, std::vector<Stripe> stripes) {
    add_stored(suite,
               {name, "legacy-nesting", description, type, std::move(rows), std::move(fields), std::move(stripes)});
  };
  const pq::SchemaElement list = group(optional, "value", 1, Logical::list);
  const Stripe two_levels = {"0100", "2201", ints({1, 2})};
  const std::string structs = R"([{"a": 1}, {"a": 2}], null, [])";
  add("legacy-list-two-levels", "The repeated field is the element", "array<int>", "[1, 2], null, []",
      {list, leaf(repeated, "element")}, {two_levels});
  add("legacy-list-of-pairs", "A repeated group of several fields is the element", "array<struct<a: int, b: int>>",
      R"([{"a": 1, "b": 1}, {"a": 2, "b": 2}], null, [])",
      {list, group(repeated, "element", 2), leaf(required, "a"), leaf(required, "b")}, {two_levels, two_levels});
  add("legacy-list-array", "A repeated group named array is the element", "array<struct<a: int>>", structs,
      {list, group(repeated, "array", 1), leaf(required, "a")}, {two_levels});
  add("legacy-list-tuple", "A repeated group named after the list and _tuple is the element", "array<struct<a: int>>",
      structs, {list, group(repeated, "value_tuple", 1), leaf(required, "a")}, {two_levels});
  add("legacy-list-bag", "Three levels with other names", "array<int>", "[1, null], null, []",
      {list, group(repeated, "bag", 1), leaf(optional, "array_element")}, {{"0100", "3201", ints({1})}});
  add("legacy-list-of-lists", "Two levels inside two levels", "array<array<int>>", "[[1, 2], [], [3]], null",
      {list, group(repeated, "array", 1, Logical::list), leaf(repeated, "array")},
      {{"02110", "33230", ints({1, 2, 3})}});
  add("legacy-repeated", "A repeated field without an annotation is a list", "array<int>", "[1, 2], []",
      {leaf(repeated, "value")}, {{"010", "110", ints({1, 2})}});

  const std::string entries = R"([{"key": 1, "value": 7}, {"key": 2, "value": null}], null, [])";
  const std::vector<Stripe> keys_and_values = {two_levels, {"0100", "3201", ints({7})}};
  add("legacy-map-names", "A map's levels have other names", "map<int, int>", entries,
      {group(optional, "value", 1, Logical::map), group(repeated, "map", 2), leaf(required, "k"), leaf(optional, "v")},
      keys_and_values);
  add("legacy-map-key-value", "MAP_KEY_VALUE stands in for MAP", "map<int, int>", entries,
      {group(optional, "value", 1, Logical::map_key_value), group(repeated, "map", 2), leaf(required, "key"),
       leaf(optional, "value")},
      keys_and_values);
}

void add_stored_codecs(Suite& suite) {
  const std::string long_text(120, 'a');
  pq::SchemaElement text = leaf(optional, "value", pq::Physical::byte_array);
  text.logical.kind = Logical::string;
  const auto add = [&](std::string_view name, std::string_view description, pq::Codec codec) {
    add_stored(suite, {name,
                       "codecs",
                       description,
                       "string",
                       concat(R"("first", null, ")", long_text, R"(", "last")"),
                       {text},
                       {{"", "1011", sized("first") + sized(long_text) + sized("last")}},
                       codec});
  };
  add("codec-gzip", "GZIP, with two members in a page", pq::Codec::gzip);
  add("codec-brotli", "BROTLI", pq::Codec::brotli);
  add("codec-lz4-raw", "LZ4_RAW", pq::Codec::lz4_raw);
  add("codec-lz4-hadoop", "The deprecated LZ4, in Hadoop's frame", pq::Codec::lz4_hadoop);
}

void add_stored_encodings(Suite& suite) {
  using pq::Encoding;
  const pq::SchemaElement number = leaf(optional, "value");
  add_stored(suite, {"encoding-plain-dictionary",
                     "encodings",
                     "The deprecated PLAIN_DICTIONARY",
                     "int",
                     "9, null, 7, 9",
                     {number},
                     {{"", "1011", "\1\3\5", Encoding::plain_dictionary, Encoding::rle, {7, 9}}}});
  add_stored(suite, {"encoding-bit-packed-levels",
                     "encodings",
                     "The deprecated BIT_PACKED, whose bits run the other way",
                     "int",
                     "1, 2, null, 3, null, null, null, null, 4",
                     {number},
                     {{"", "110100001", ints({1, 2, 3, 4}), Encoding::plain, Encoding::bit_packed}}});
  add_stored(suite, {"encoding-byte-stream-split-fixed",
                     "encodings",
                     "Fixed-length bytes in BYTE_STREAM_SPLIT",
                     "fixed_binary(3)",
                     R"("YWJj", null, "eHl6")",
                     {leaf(optional, "value", pq::Physical::fixed, 3)},
                     {{"", "101", "axbycz", Encoding::byte_stream_split}}});
  const pq::SchemaElement int96 = leaf(optional, "value", pq::Physical::int96);
  constexpr int32_t julian_epoch = 2'440'588;
  add_stored(suite, {"type-int96-before-1970",
                     "types",
                     "INT96 holds a Julian day, and the nanoseconds within it",
                     "timestamp",
                     R"("1969-12-31T00:00:00.000001Z", "0001-01-01T00:00:00.000000Z")",
                     {int96},
                     {{"", "11", ints({1000, 0, julian_epoch - 1, 0, 0, julian_epoch - 719'162})}}});
}

void add_shredded_variants(Suite& suite) {
  const pq::Physical binary = pq::Physical::byte_array;
  const pq::SchemaElement variant = group(optional, "value", 3, Logical::variant);
  const std::string no_names = sized("\1\0\0"s);
  add_stored(suite, {"variant-shredded",
                     "variant",
                     "Integers are in typed_value, and the rest in value",
                     "variant",
                     R"(34, "n/a", null)",
                     {variant, leaf(required, "metadata", binary), leaf(optional, "value", binary),
                      leaf(optional, "typed_value")},
                     {{"", "110", no_names + no_names}, {"", "120", sized("\x0dn/a")}, {"", "210", ints({34})}}});
  const std::string names = sized("\x11\2\0\1\2ab"s);
  const std::string b_is_true = sized("\2\1\1\0\1\4"s);
  add_stored(
      suite,
      {"variant-shredded-object",
       "variant",
       "One field of an object is shredded, and may be missing",
       "variant",
       R"({"a": 1, "b": true}, {"b": true})",
       {variant, leaf(required, "metadata", binary), leaf(optional, "value", binary), group(optional, "typed_value", 1),
        group(required, "a", 2), leaf(optional, "value", binary), leaf(optional, "typed_value")},
       {{"", "11", names + names}, {"", "22", b_is_true + b_is_true}, {"", "22", ""}, {"", "32", ints({1})}}});
}

}  // namespace

void add_stored_cases(Suite& suite) {
  add_legacy_lists(suite);
  add_stored_codecs(suite);
  add_stored_encodings(suite);
  add_shredded_variants(suite);
}

}  // namespace lakekit::conformance
