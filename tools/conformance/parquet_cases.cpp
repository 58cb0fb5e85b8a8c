// Parquet files, one feature each.

#include <functional>

#include "conformance/edge_values.hpp"
#include "conformance/suite.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;

struct FileCase {
  std::string name;
  std::string_view feature;
  std::string description;
  Schema schema;
  std::string rows;
  ParquetWriteOptions options = {};
};

Check check_for(const FileCase& file) {
  const std::string name = concat("parquet/", file.name);
  return {.name = name,
          .feature = concat("parquet/", file.feature),
          .description = file.description,
          .path = concat(name, "/data.parquet"),
          .ordered = true};
}

void add_read(Suite& suite, const FileCase& file, std::vector<std::string> flags, std::string_view expected_rows) {
  Check check = check_for(file);
  suite.files[check.path] = suite.parquet(suite.take(parse_rows(file.rows, file.schema)), file.schema, file.options);
  check.flags = std::move(flags);
  check.expected = concat(check.name, "/expected.jsonl");
  suite.expect(check, suite.take(parse_rows(expected_rows, file.schema)), file.schema);
}

void add_file(Suite& suite, const FileCase& file) {
  add_read(suite, file, {}, file.rows);
}

std::string sequence(int count, const std::function<std::string(int)>& row) {
  std::string rows;
  for (int index = 0; index < count; ++index) rows += concat(index == 0 ? "" : ",", row(index));
  return rows;
}

std::string mixed_rows(int count) {
  return sequence(count, [](int index) {
    return concat('[', index, ',', index % 7 == 3 ? "null" : concat("\"name-", index % 50, '"'), ",[",
                  sequence(index % 3, [index](int item) { return concat(index + item); }), "]]");
  });
}

constexpr std::string_view mixed_schema = "id long not null, name string, items array<int>";

void add_file_types(Suite& suite) {
  for (const EdgeValues& edge : edge_values) {
    const Schema schema = suite.schema(concat("value ", edge.type));
    const bool nested = schema.size() == 1 && schema[0].type.is_nested();
    add_file(suite, {concat("type-", edge.name), nested ? "nested" : "types", concat("Edge values of ", edge.type),
                     schema, std::string(edge.values)});
  }
  const auto annotated = [](TypeId id, Annotation annotation) {
    return Schema{{"value", Type(id).annotated(annotation)}};
  };
  add_file(suite, {"type-float16", "types", "Half floats, subnormal and largest",
                   annotated(TypeId::float32, Annotation::float16),
                   R"(1.5, -0.0, 5.9604645e-8, 65504, "NaN", "-Infinity", null)"});
  add_file(suite, {"type-enum", "types", "ENUM reads as a string", annotated(TypeId::string, Annotation::enumeration),
                   R"("RED", "GREEN", null)"});
  add_file(suite, {"variant", "variant", "Variants that are not shredded", suite.schema("value variant"),
                   std::string(variant_values)});
  add_file(suite,
           {"type-int96",
            "types",
            "INT96, with a date beyond 64-bit nanoseconds",
            suite.schema("value timestamp"),
            R"("1969-12-31T23:59:59.999999Z", "2024-01-31T08:15:00.250000Z", "9999-12-31T00:00:00.000000Z", null)",
            {.int96_timestamps = true}});
}

void add_encodings(Suite& suite) {
  const std::string longs = concat("9223372036854775807, -9223372036854775808, 9223372036854775807, null,",
                                   sequence(700, [](int index) { return concat(index * index % 1009 - 500); }));
  const std::string ints = concat("2147483647, -2147483648, 2147483647, null,",
                                  sequence(700, [](int index) { return concat(index / 100); }));
  const std::string texts =
      concat(R"("", null,)", sequence(700, [](int index) { return concat("\"prefix-", index / 3, "-é\""); }));
  const std::string reals =
      concat(R"("NaN", -0.0, null,)", sequence(700, [](int index) { return concat(index, ".25"); }));
  const std::string flags =
      concat("null,", sequence(700, [](int index) { return index % 97 < 60 ? "true" : "false"; }));
  const auto add = [&suite](std::string_view name, ParquetEncoding encoding, std::string_view type, std::string rows) {
    add_file(suite, {concat("encoding-", name, '-', type),
                     "encodings",
                     concat(type, " in the ", name, " encoding"),
                     suite.schema(concat("value ", type)),
                     std::move(rows),
                     {.page_rows = 256, .encodings = {{"value", encoding}}}});
  };
  add("plain", ParquetEncoding::plain, "long", longs);
  add("plain", ParquetEncoding::plain, "string", texts);
  add("dictionary", ParquetEncoding::dictionary, "double", reals);
  add("dictionary", ParquetEncoding::dictionary, "string", texts);
  add("dictionary", ParquetEncoding::dictionary, "int", sequence(100, [](int) { return "7"; }));
  add("plain", ParquetEncoding::plain, "boolean", flags);
  add("rle", ParquetEncoding::rle, "boolean", flags);
  add("delta", ParquetEncoding::delta_binary_packed, "int", ints);
  add("delta", ParquetEncoding::delta_binary_packed, "long", longs);
  add("delta-length", ParquetEncoding::delta_length_byte_array, "string", texts);
  add("delta-bytes", ParquetEncoding::delta_byte_array, "string", texts);
  add("byte-stream-split", ParquetEncoding::byte_stream_split, "float", reals);
  add("byte-stream-split", ParquetEncoding::byte_stream_split, "double", reals);
  add("byte-stream-split", ParquetEncoding::byte_stream_split, "int", ints);
  add("byte-stream-split", ParquetEncoding::byte_stream_split, "long", longs);
}

void add_layouts(Suite& suite) {
  const Schema schema = suite.schema(mixed_schema);
  const std::string rows = mixed_rows(1000);
  for (const Compression codec : {Compression::none, Compression::snappy, Compression::zstd}) {
    const std::string_view name = compression_name(codec);
    add_file(suite,
             {concat("codec-", name), "codecs", concat("Compression: ", name), schema, rows, {.compression = codec}});
  }
  add_file(suite,
           {"pages-v2", "layout", "Data pages of version 2", schema, rows, {.page_rows = 100, .data_page_v2 = true}});
  add_file(
      suite,
      {"row-groups", "layout", "Many row groups and pages", schema, rows, {.row_group_rows = 300, .page_rows = 64}});
  add_file(suite, {"no-statistics",
                   "layout",
                   "No statistics or page index",
                   schema,
                   rows,
                   {.statistics = false, .page_index = false}});
  add_file(suite, {"no-rows", "layout", "A schema and no rows", schema, ""});
  add_file(suite, {"all-null",
                   "layout",
                   "Pages that hold no value",
                   suite.schema("a string, b double"),
                   sequence(100, [](int) { return "[null,null]"; }),
                   {.data_page_v2 = true}});
  add_file(suite, {"odd-names", "layout", "Column names with a space, a dot and accents",
                   suite.schema("`a b` int, `c.d` int, `é` int"), "[1, 2, 3]"});
}

// Each tempts a reader to skip a row group or page that holds a match.
void add_filters(Suite& suite) {
  const auto add = [&suite](const FileCase& file, const std::string& where, std::string_view matches) {
    add_read(suite, file, {"--where", where}, matches);
  };
  add({"filter-nan", "filters", "NaN is the greatest value, and bounds leave it out", suite.schema("x double"),
       R"(1.0, "NaN")"},
      "x > 5", R"("NaN")");
  add({"filter-negative-zero", "filters", "-0.0 equals 0.0", suite.schema("x double"), "-0.0, -1.0"}, "x = 0", "-0.0");
  add({"filter-unsigned", "filters", "Bounds of uint64 are unsigned", suite.schema("x uint64"),
       "0, 9223372036854775808"},
      "x > 1", "9223372036854775808");
  add({"filter-utf8", "filters", "Strings are ordered by unsigned bytes", suite.schema("x string"), R"("a", "é")"},
      "x > 'z'", R"("é")");
  add({"filter-null", "filters", "A comparison with null is not true", suite.schema("x int"), "1, 2, null"},
      "NOT (x = 1)", "2");
  const Schema schema = suite.schema(mixed_schema);
  add({"filter-page-index", "filters", "One row among many pages", schema, mixed_rows(1000), {.page_rows = 64}},
      "id = 641", R"([641, "name-41", [641, 642]])");
  add({"filter-bloom",
       "filters",
       "Bloom filters in every row group",
       schema,
       mixed_rows(120),
       {.row_group_rows = 20, .bloom_filters = {"name"}}},
      "name = 'name-30'", R"([30, "name-30", []])");
}

void add_invalid_files(Suite& suite) {
  const Schema schema = suite.schema("value string");
  const std::string whole =
      suite.parquet(suite.take(parse_rows(R"("first", "middle", "zenith")", schema)), schema,
                    {.compression = Compression::none, .encodings = {{"value", ParquetEncoding::plain}}});
  if (!suite.status()) return;
  const auto add = [&suite](std::string_view name, std::string description, std::string bytes) {
    const Check check = check_for({concat("invalid-", name), "invalid", std::move(description), {}, {}});
    suite.files[check.path] = std::move(bytes);
    suite.add(check);
  };
  const auto with = [&whole](size_t at, std::string_view bytes) {
    return std::string(whole).replace(at, bytes.size(), bytes);
  };
  const size_t footer = whole.size() - 8 - detail::load<uint32_t>(whole.data() + whole.size() - 8);
  add("empty", "A file of no bytes", "");
  add("truncated", "The second half is missing", whole.substr(0, whole.size() / 2));
  add("magic", "The closing magic is wrong", with(whole.size() - 1, "2"));
  add("footer-length", "The footer is longer than the file", with(whole.size() - 8, "\xff\xff\xff\x7f"));
  add("footer", "The footer is not Thrift", with(footer, std::string(16, '\xff')));
  add("pages-missing", "The footer points past the data", "PAR1" + whole.substr(footer));
  add("page-checksum", "A value was changed, so the page's CRC is wrong", with(whole.find("middle"), "muddle"));
}

}  // namespace

void add_parquet_cases(Suite& suite) {
  add_file_types(suite);
  add_encodings(suite);
  add_layouts(suite);
  add_filters(suite);
  add_invalid_files(suite);
}

}  // namespace lakekit::conformance
