#include <set>

#include "parquet/write/written.hpp"

namespace encodings_test {
using namespace lakekit;
using namespace testing;
using detail::pq::Encoding;
using Encodings = std::set<Encoding>;

/// Those of the data pages, once the rows are seen to come back.
Encodings encodings_of(const Batch& rows, ParquetWriteOptions options = {}) {
  const WrittenParquet file({rows}, options);
  CHECK(same_rows(file.read(), rows));
  Encodings found;
  for (const auto& count : file.chunk().encoding_counts) {
    if (count.type != detail::pq::PageType::dictionary) found.insert(count.encoding);
  }
  CHECK((file.chunk().dictionary_page_offset != 0) == found.contains(Encoding::rle_dictionary));
  return found;
}

TEST_CASE("the encoding follows the data") {
  Random random(1);
  const auto chosen = [&](const char* type, auto value) { return encodings_of(generated(type, 6000, value)); };
  const auto any = [&] { return static_cast<int64_t>(random.bits()); };
  const int64_t few[] = {any(), any(), any(), any(), any()};
  CHECK(chosen("long", [&](int64_t row) { return Value(row * 1000 + random.below(50)); }) ==
        Encodings{Encoding::delta_binary_packed});
  CHECK(chosen("long", [&](int64_t) { return Value(few[random.below(5)]); }) == Encodings{Encoding::rle_dictionary});
  CHECK(chosen("long", [&](int64_t) { return Value(any()); }) == Encodings{Encoding::plain});
  CHECK(chosen("double", [&](int64_t) { return Value(random.below(300) / 7.0); }) ==
        Encodings{Encoding::rle_dictionary});
  CHECK(chosen("double", [&](int64_t) { return Value(double(any())); }) == Encodings{Encoding::plain});
  CHECK(chosen("string", [&](int64_t) { return Value(std::to_string(few[random.below(5)])); }) ==
        Encodings{Encoding::rle_dictionary});
  CHECK(chosen("string", [&](int64_t) { return Value(std::to_string(any())); }) == Encodings{Encoding::plain});
}

TEST_CASE("a dictionary holds numbers whose range moves, widens, or touches an end of the type") {
  Random random(3);
  const ParquetWriteOptions options = {.page_rows = 500, .encodings = {{"x", ParquetEncoding::dictionary}}};
  const int64_t centres[] = {0, 30, -200, INT64_MAX - 40, INT64_MIN + 40, 0, INT32_MAX - 40, INT32_MIN + 40};
  const auto number = [&](int64_t row) { return centres[row / 1250] + (int64_t{random.below(81)} - 40); };
  const auto wrapped = [&](int64_t row) { return static_cast<int32_t>(static_cast<uint64_t>(number(row))); };
  CHECK(encodings_of(generated("long", 10'000, [&](int64_t row) { return Value(number(row)); }), options) ==
        Encodings{Encoding::rle_dictionary});
  CHECK(encodings_of(generated("int", 10'000, [&](int64_t row) { return Value(wrapped(row)); }), options) ==
        Encodings{Encoding::rle_dictionary});
}

TEST_CASE("a dictionary that fills up gives way in the middle of a chunk") {
  Random random(2);
  const ParquetWriteOptions small = {.row_group_bytes = 200'000, .page_rows = 2000};
  const auto number = [&](int64_t row) { return row < 2000 ? int64_t{random.below(4)} << 40 : row; };
  CHECK(encodings_of(generated("long", 14'000, [&](int64_t row) { return Value(number(row)); }), small) ==
        Encodings{Encoding::rle_dictionary, Encoding::delta_binary_packed});
  CHECK(encodings_of(generated("string", 14'000, [&](int64_t row) { return Value(std::to_string(number(row))); }),
                     small) == Encodings{Encoding::rle_dictionary, Encoding::plain});
}

TEST_CASE("each encoding can be asked for, in both page versions") {
  const struct {
    ParquetEncoding asked;
    Encoding written;
    std::vector<const char*> types;
  } cases[] = {
      {ParquetEncoding::plain, Encoding::plain, {"boolean", "short", "double", "string", "decimal(30,2)"}},
      {ParquetEncoding::dictionary, Encoding::rle_dictionary, {"int", "long", "float", "binary", "decimal(30,2)"}},
      {ParquetEncoding::rle, Encoding::rle, {"boolean"}},
      {ParquetEncoding::delta_binary_packed, Encoding::delta_binary_packed, {"byte", "int", "long", "array<date>"}},
      {ParquetEncoding::delta_length_byte_array, Encoding::delta_length_byte_array, {"string"}},
      {ParquetEncoding::delta_byte_array, Encoding::delta_byte_array, {"string", "decimal(30,2)"}},
      {ParquetEncoding::byte_stream_split, Encoding::byte_stream_split, {"int", "double", "float", "decimal(30,2)"}},
  };
  Random random(3);
  for (const auto& each : cases) {
    for (const char* type : each.types) {
      CAPTURE(std::string(type));
      const Batch rows = random_batch(random, Schema{{"x", must(Type::parse(type))}}, 700);
      for (const bool v2 : {false, true}) {
        CHECK(encodings_of(rows, {.page_rows = 350, .data_page_v2 = v2, .encodings = {{"x", each.asked}}}) ==
              Encodings{each.written});
      }
    }
  }
}

TEST_CASE("ALP is written through use_alp, for floats and doubles only") {
  Random random(5);
  ParquetWriteOptions options = {.page_rows = 1500};
  use_alp(options, "X");
  for (const char* type : {"float", "double", "array<double>"}) {
    const Batch rows = random_batch(random, Schema{{"x", must(Type::parse(type))}}, 2000);
    CHECK(encodings_of(rows, options) == Encodings{Encoding::alp});
  }
  std::string bytes;
  check_fails(ParquetWriter::create(sink_into(bytes), must(Schema::parse("x long")), options), Errc::invalid_argument,
              "INT64");
  options.alp_encoder = nullptr;
  check_fails(ParquetWriter::create(sink_into(bytes), must(Schema::parse("x double")), options), Errc::invalid_argument,
              "use_alp");
}

TEST_CASE("a level that is given is used on every page, though those before would not shrink") {
  Random random(6);
  const Batch rows = generated(
      "long", 4000, [&](int64_t row) { return Value(row < 1000 ? static_cast<int64_t>(random.bits()) : int64_t{7}); });
  const WrittenParquet file({rows},
                            {.compression_level = 1, .page_rows = 1000, .encodings = {{"x", ParquetEncoding::plain}}});
  CHECK(file.bytes.size() < 12'000);
}

TEST_CASE("columns that come with dictionaries give the same file as plain ones") {
  Random random(4);
  std::vector<Batch> encoded;
  std::vector<Batch> plain;
  for (int batch = 0; batch < 6; ++batch) {
    // Unused and repeated entries, and one dictionary far larger than its rows.
    const auto entry = [&](int64_t row) { return Value(std::string(size_t(row % 23), char('a' + (row + batch) % 5))); };
    const Batch entries = generated("string", batch == 3 ? 30'000 : 60, entry);
    Batch rows = generated("int", 300, [&](int64_t) { return random.one_in(4) ? Value() : Value(random.below(40)); });
    rows.schema = entries.schema;
    rows.columns[0].type = TypeId::string;
    rows.columns[0].dictionary = std::make_shared<const Column>(entries.columns[0]);
    encoded.push_back(rows);
    rows.columns[0] = must(detail::without_dictionaries(rows.columns[0]));
    plain.push_back(rows);
  }
  for (const auto encoding : {ParquetEncoding::automatic, ParquetEncoding::plain}) {
    const ParquetWriteOptions options = {.row_group_rows = 1000, .encodings = {{"x", encoding}}};
    CHECK((WrittenParquet(encoded, options).bytes == WrittenParquet(plain, options).bytes));
  }
}

TEST_CASE("values that share their first and last bytes are told apart") {
  const auto value = [](int64_t row) {
    std::string text(size_t(row % 40), 'a');
    if (!text.empty() && row % 1600 >= 40) text[size_t(row / 40) % text.size()] = 'b';
    return Value(text);
  };
  encodings_of(generated("string", 3200, value), {.encodings = {{"x", ParquetEncoding::dictionary}}});
}

TEST_CASE("pages that will not shrink are stored, and those after them are compressed again") {
  Random random(5);
  const Batch rows =
      generated("long", 40'000, [&](int64_t row) { return Value(row < 3000 ? int64_t(random.bits()) : 7); });
  const WrittenParquet file({rows}, {.page_rows = 1000, .encodings = {{"x", ParquetEncoding::plain}}});
  CHECK(same_rows(file.read(), rows));
  CHECK(file.pages()[2].size > 8000);
  CHECK(file.pages()[20].size < 1000);
}

TEST_CASE("INT96 holds instants before 1970 and in the year 9999") {
  const auto at = [](int64_t micros) { return Value(Timestamp(Duration(micros))); };
  const Batch rows = batch_of("x timestamp", {{at(-1)}, {at(0)}, {at(253'402'300'799'999'999)}, {at(-86'400'000'000)}});
  const WrittenParquet file({rows}, {.int96_timestamps = true});
  CHECK(file.chunk().physical == detail::pq::Physical::int96);
  CHECK(!file.chunk().statistics.min);
  CHECK(same_rows(file.read(), rows));
}

TEST_CASE("float16 rounds to the nearest, and overflows to infinity") {
  Batch rows = batch_of("x float", {{1.0f + 0x1p-11f}, {1.0f + 0x3p-11f}, {0x3p-25f}, {65519.0f}, {-65520.0f}});
  rows.schema = {{"x", Type(TypeId::float32).annotated(Annotation::float16)}};
  CHECK(values_of(WrittenParquet({rows}).read().columns[0]) ==
        Row{1.0f, 1.0f + 0x1p-9f, 0x1p-23f, 65504.0f, -INFINITY});
}

}  // namespace encodings_test
