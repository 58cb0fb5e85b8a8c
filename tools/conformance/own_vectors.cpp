#include "conformance/own_vectors.hpp"

#include <bitset>

#include "lakekit/api/codec/elias.hpp"
#include "lakekit/detail/codec/integers/morton.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::conformance {
namespace {

Result<std::string> our_bits(std::string_view code, const std::vector<uint64_t>& numbers) {
  if (code == "z-order") {
    if (numbers.empty() || numbers.size() > 8) return detail::fail(Errc::invalid_data, "a key has 1 to 8 coordinates");
    const std::vector<uint32_t> coordinates(numbers.begin(), numbers.end());
    std::vector<const uint32_t*> columns;
    for (const uint32_t& coordinate : coordinates) columns.push_back(&coordinate);
    uint64_t key = 0;
    detail::morton_keys(columns, 1, &key);
    return std::bitset<64>(key).to_string();
  }
  if (code != "elias-gamma" && code != "elias-delta") {
    return detail::fail(Errc::unsupported, "there is no code ", detail::quote(code));
  }
  Buffer bytes;
  const EliasOptions textbook = {.mapping = EliasMapping::positive};
  LAKEKIT_CHECK(code == "elias-gamma" ? elias_encode<Elias::gamma>(numbers, bytes, textbook)
                                      : elias_encode<Elias::delta>(numbers, bytes, textbook));
  std::string bits;
  for (const uint8_t byte : bytes.bytes()) bits += std::bitset<8>(byte).to_string();
  return bits;
}

}  // namespace

Result<std::string> answer_vectors(const Rows& questions) {
  std::string out;
  for (const Json& question : questions) {
    std::vector<uint64_t> numbers;
    for (const Json& number : question["numbers"].children) {
      LAKEKIT_TRY(const Value value,
                  to_value({.kind = detail::json::Kind::number, .text = number.text}, TypeId::uint64));
      numbers.push_back(value.wide().low);
    }
    LAKEKIT_TRY(const std::string bits, our_bits(question["code"].text, numbers));
    out += detail::concat(R"({"bits":")", bits, "\"}\n");
  }
  return out;
}

}  // namespace lakekit::conformance
