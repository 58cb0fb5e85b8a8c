// Reads any bytes as a Parquet file, or, after a few that choose a column, as the body of its pages.

#include <cstdlib>

#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/audit.hpp"
#include "parquet/read/handmade.hpp"

namespace {

using namespace lakekit;
using namespace handmade;

pq::SchemaElement chosen_leaf(uint8_t physical, uint8_t logical) {
  const pq::LogicalType types[] = {{},
                                   {.kind = pq::Logical::decimal, .precision = 9},
                                   {.kind = pq::Logical::decimal, .precision = 30},
                                   {.kind = pq::Logical::integer, .bit_width = 8},
                                   {.kind = pq::Logical::integer, .bit_width = 16},
                                   {.kind = pq::Logical::float16},
                                   {.kind = pq::Logical::null},
                                   {.kind = pq::Logical::string}};
  auto element = leaf(static_cast<pq::Repetition>(logical / 8 % 3), "x", static_cast<pq::Physical>(physical % 8),
                      types[logical % 8]);
  element.type_length = 1 + physical / 8;
  return element;
}

// A column `n` of 0, 1, 2, ... lets a filter choose which rows of the fuzzed column are skipped.
std::string file_around(const uint8_t* choice, std::string body) {
  const int32_t rows = 1 + choice[3];
  std::vector<pq::SchemaElement> fields = {leaf(required, "n")};
  for (unsigned nesting = choice[2] % 16; nesting % 4 != 0; nesting /= 4) {
    fields.push_back(group(static_cast<pq::Repetition>(nesting % 4 - 1), "g", 1));
  }
  fields.push_back(chosen_leaf(choice[0], choice[1]));
  std::string pages;
  if (choice[4] != 0) {
    pages = page({.type = pq::PageType::dictionary, .num_values = choice[4] % 8}, body.substr(0, choice[4] / 4));
    body.erase(0, choice[4] / 4);
  }
  const bool second_version = choice[2] & 16;
  const auto level_encoding = choice[2] & 32 ? pq::Encoding::bit_packed : pq::Encoding::rle;
  for (const int encoding : {choice[5] % 16, choice[5] / 16}) {
    pages += page({.type = second_version ? pq::PageType::data_v2 : pq::PageType::data,
                   .num_values = choice[6],
                   .encoding = static_cast<pq::Encoding>(encoding),
                   .definition_encoding = level_encoding,
                   .repetition_encoding = level_encoding,
                   .definition_bytes = choice[7] % 16,
                   .repetition_bytes = choice[7] / 16},
                  body);
  }
  std::string numbers;
  for (int32_t row = 0; row < rows; ++row) numbers += plain({row});
  return file(2, fields, rows, {{rows, page(rows, numbers)}, {2 * choice[6], pages}});
}

void drain(const ParquetReader& reader, const Expr& where, const Resources& resources) {
  auto scan = reader.scan({.where = where, .resources = resources});
  if (!scan) return;
  for (int batches = 0; batches < 3; ++batches) {
    const auto batch = scan->next();
    if (!batch || !*batch) return;
    if (!detail::validate(**batch)) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr size_t choices = 8;
  if (size < choices) return 0;
  std::string bytes(detail::as_text({data, size}));
  const bool whole = bytes.ends_with("PAR1");
  if (!whole) bytes = file_around(data, bytes.substr(choices));
  const Resources resources{.memory = memory_limit(16 << 20)};
  const auto reader = open(bytes, resources);
  if (!reader) return 0;
  drain(*reader, {}, resources);
  if (!whole) {
    drain(*reader, col("n") % (1 + data[2] / 64 * 40) == 0 && col("n") > 2, resources);
    return 0;
  }
  const detail::BudgetScope scope(resources.memory);
  for (const detail::FooterStatistics& column : detail::footer_statistics(*reader)) {
    const bool testable = column.path.size() == 1 && !column.max.is_null() && reader->rows() < 100'000;
    if (testable && column.path[0] < 2)
      drain(*reader, col(reader->schema()[column.path[0]].name) == column.max, resources);
  }
  static_cast<void>(detail::check_indexes(*reader));
  static_cast<void>(inspect(*reader, ParquetPart::pages));
  return 0;
}
