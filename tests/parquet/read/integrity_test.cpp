// Damage to a file of ours is never read as data.

#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "parquet/read/handmade.hpp"
#include "support/parquet_files.hpp"

namespace integrity_test {

using namespace lakekit;
using namespace testing;

// Between them they use the statistics, the page indexes and the Bloom filter.
Result<std::string> answers(const std::string& bytes, const std::vector<Expr>& filters) {
  LAKEKIT_TRY(const ParquetReader reader, handmade::open(bytes));
  std::string all = reader.schema().to_string();
  for (const Expr& filter : filters) {
    // Each filter is judged alone: another's error must not hide its wrong rows.
    const auto rows = scanned_text(reader.scan({.where = filter}));
    all += rows ? "|" + *rows : "|error";
  }
  return all;
}

TEST_CASE("any one flipped bit gives an error or the right rows") {
  const Batch rows = batch_of("id long, name string", {{1, "a"}, {2, {}}, {3, "c"}, {4, "a"}});
  const std::vector<Expr> filters = {Expr(), sql("id = 4"), sql("name = 'c'")};
  for (const bool second_version : {false, true}) {
    std::string bytes = parquet_bytes(rows, {.compression = second_version ? Compression::snappy : Compression::none,
                                             .page_rows = 2,
                                             .data_page_v2 = second_version,
                                             .bloom_filters = {"name"},
                                             .encodings = {{"name", ParquetEncoding::dictionary}}});
    const std::string right = must(answers(bytes, filters));
    CHECK(right.ends_with("|1 a; 2 NULL; 3 c; 4 a|4 a|3 c"));
    size_t wrong = 0;
    size_t unnoticed = 0;
    for (size_t bit = 0; bit < bytes.size() * 8; ++bit) {
      bytes[bit / 8] ^= static_cast<char>(1 << bit % 8);
      if (const auto found = answers(bytes, filters)) {
        const auto parts = detail::split(*found, '|');
        const auto right_parts = detail::split(right, '|');
        for (size_t i = 0; i < parts.size(); ++i) wrong += parts[i] != "error" && parts[i] != right_parts[i];
        unnoticed += *found == right && detail::check_indexes(must(handmade::open(bytes)));
      }
      bytes[bit / 8] ^= static_cast<char>(1 << bit % 8);
    }
    CHECK(wrong == 0);
    CHECK(unnoticed == 8 * (4 + 8));  // the leading magic and the seal's mark
  }
}

TEST_CASE("a file with the first version of the seals opens, and they are checked") {
  std::string bytes(must(local_storage()->read("fixtures/parquet/sealed-1.parquet")).text());
  const ParquetReader reader = must(handmade::open(bytes));
  must(detail::check_indexes(reader));
  CHECK(must(scanned_text(reader.scan())) == "1 a; 2 NULL; 3 c");
  bytes[bytes.rfind("name")] = 'f';
  check_fails(handmade::open(bytes), Errc::corrupt, "checksum");
}

}  // namespace integrity_test
