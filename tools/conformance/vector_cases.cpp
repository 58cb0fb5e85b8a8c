// Vectors for Elias codes and Z-order keys. The expected answers come from the definitions, a bit at a time.

#include <bit>
#include <functional>

#include "conformance/suite.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;
using Numbers = std::vector<uint64_t>;

std::string binary(uint64_t number, unsigned digits) {
  std::string bits;
  while (digits-- > 0) bits += (number >> digits) & 1 ? '1' : '0';
  return bits;
}

std::string binary(uint64_t number) {
  return binary(number, static_cast<unsigned>(std::bit_width(number)));
}

std::string gamma_bits(uint64_t number) {
  return std::string(binary(number).size() - 1, '0') + binary(number);
}

std::string delta_bits(uint64_t number) {
  return gamma_bits(binary(number).size()) + binary(number).substr(1);
}

std::string elias_bits(std::string (*code)(uint64_t), const Numbers& numbers) {
  std::string bits;
  for (const uint64_t number : numbers) bits += code(number);
  return bits.append((8 - bits.size() % 8) % 8, '0');
}

std::string interleaved_bits(const Numbers& coordinates) {
  std::string bits;
  for (size_t level = 64 / coordinates.size(); level-- > 0;) {
    for (const uint64_t coordinate : coordinates) bits += binary(coordinate >> level, 1);
  }
  return bits.insert(0, 64 - bits.size(), '0');
}

void add_vectors(Suite& suite, std::string_view code, std::string description, const std::vector<Numbers>& inputs,
                 const std::function<std::string(const Numbers&)>& answer) {
  const std::string name = concat("vectors/", code);
  std::string answers;
  for (const Numbers& numbers : inputs) {
    std::vector<std::string> texts;
    for (const uint64_t number : numbers) texts.push_back(concat('"', number, '"'));
    suite.files[name + "/input.jsonl"] +=
        concat(R"({"code":")", code, R"(","numbers":[)", detail::join(texts, ","), "]}\n");
    answers += concat(R"({"bits":")", answer(numbers), "\"}\n");
  }
  suite.expect({.name = name,
                .feature = "vectors",
                .description = std::move(description),
                .verb = "vectors",
                .path = name + "/input.jsonl",
                .expected = name + "/expected.jsonl",
                .ordered = true},
               suite.take(parse_lines(answers)), suite.schema("bits string"));
}

}  // namespace

void add_vector_cases(Suite& suite) {
  std::vector<Numbers> sequences = {
      {UINT64_MAX}, {1, 1, 1, 1, 1, 1, 1, 1, 1}, {5, UINT64_MAX, 1, uint64_t{1} << 32, 2}};
  for (uint64_t number = 1; number <= 17; ++number) sequences.push_back({number});
  for (unsigned bit = 5; bit < 64; ++bit) sequences.push_back({(uint64_t{1} << bit) - 1, uint64_t{1} << bit});
  add_vectors(suite, "elias-gamma", "Gamma codes, padded with zeros to a byte", sequences,
              [](const Numbers& numbers) { return elias_bits(gamma_bits, numbers); });
  add_vectors(suite, "elias-delta", "Delta codes, padded with zeros to a byte", sequences,
              [](const Numbers& numbers) { return elias_bits(delta_bits, numbers); });

  std::vector<Numbers> points;
  for (size_t dimensions = 2; dimensions <= 8; ++dimensions) {
    const uint64_t greatest = (uint64_t{1} << (64 / dimensions)) - 1;
    Numbers mixed;
    for (size_t axis = 0; axis < dimensions; ++axis) {
      points.emplace_back(dimensions)[axis] = greatest;
      mixed.push_back((0x9e3779b97f4a7c15 >> (3 * axis)) & greatest);
    }
    points.push_back(mixed);
  }
  add_vectors(suite, "z-order", "64-bit keys of 2 to 8 coordinates; the first is the most significant", points,
              interleaved_bits);
}

}  // namespace lakekit::conformance
