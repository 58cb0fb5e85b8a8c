// Any text is refused or becomes an expression that prints, evaluates and prunes consistently.
#include <cmath>
#include <cstdlib>

#include "expr/chunks.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"

namespace {
using namespace lakekit;

const std::vector<Batch>& samples() {
  static const std::vector<Batch> batches = [] {
    const Schema schema = *Schema::parse(
        "i int, l long, f double, m decimal(38,10), s string, d date, t timestamp, b boolean, part short, "
        "p struct<q: long>, a array<long>");
    const Value one = Value::from_children(schema[9].type, {1});
    const Value two = Value::from_children(schema[10].type, {1, 2});
    const std::vector<Value> rows[] = {
        {0, 0, 0.0, 0, "", 0, 0, false, 1, one, two},
        {INT32_MAX, INT64_MAX, std::nan(""), INT64_MAX, "é%", INT32_MAX, INT64_MAX, true, 1, {}, {}},
        {{}, {}, {}, {}, {}, {}, {}, {}, 1, {}, {}},
        {INT32_MIN, INT64_MIN, -1.5, -15, "12", INT32_MIN, INT64_MIN, true, 1, one, two}};
    std::vector<Batch> all;
    for (size_t first = 0; first < 4; ++first) {
      BatchBuilder builder(schema);
      for (const size_t row : {first, first % 2 * 3}) {
        for (size_t column = 0; column < schema.size(); ++column) {
          const Value& value = rows[row][column];
          const bool counted = value.type().is_integer();
          builder.column(column).append_value(counted ? Value::from_integer(schema[column].type, value.wide()) : value);
        }
      }
      all.push_back(*builder.finish());
    }
    return all;
  }();
  return batches;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const detail::BudgetScope scope(memory_limit(256 << 20));
  const auto parsed = Expr::parse(detail::as_text({data, size}));
  if (!parsed) return 0;
  const auto again = Expr::parse(parsed->to_string());
  if (!again && again.error().message().find("nests over") == std::string::npos) std::abort();

  auto bound = detail::BoundExpr::bind(*parsed, samples()[0].schema);
  if (!bound) return 0;
  for (const Batch& batch : samples()) {
    const auto values = bound->evaluate(batch);
    if (values && (!(values->type == bound->type()) || !detail::validate(*values))) std::abort();
  }
  if (bound->type().id() != TypeId::boolean) return 0;
  testing::Chunks chunks(samples());
  const auto verdicts = detail::prune(*bound, chunks);
  if (verdicts && !chunks.agrees_with(*bound, *verdicts)) std::abort();
  return 0;
}
