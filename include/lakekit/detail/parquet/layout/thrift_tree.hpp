// A Thrift structure of Parquet exactly as it is stored: nothing is defaulted, merged or mended.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/parquet/layout/definitions.hpp"

namespace lakekit::detail::pq_layout {

/// A field or a list's element. Look-ups can be chained: what is missing is false, zero and empty.
struct Node {
  const Member* member = nullptr;
  int64_t number = 0;            ///< An integer, an enumerator, or a boolean as 0 or 1.
  std::string_view bytes = {};   ///< A binary, or the 8 bytes of a double.
  std::vector<Node> items = {};  ///< The known fields of a struct, or the elements of a list.

  explicit operator bool() const { return member != nullptr; }
  const Node& operator[](std::string_view name) const;
  const Node& at(size_t index) const;
  /// The name of the field.
  std::string_view name() const { return member ? member->name : std::string_view(); }
  /// The name of an enum's value; empty if it has none.
  std::string_view enumerator() const;
};

/// A way in which well-formed Thrift departs from parquet.thrift.
struct Defect {
  enum class Kind : uint8_t { missing, wrong_type, unknown_enumerator, bad_union, bad_text };

  Kind kind = Kind::missing;
  std::string path = {};  ///< `FileMetaData.row_groups[0].num_rows`.
  std::string wanted = {};
  std::string found = {};
};

struct Structure {
  Node root = {};
  size_t size = 0;         ///< In bytes.
  std::string fault = {};  ///< Why it is not Thrift. The rest is then meaningless.
  std::vector<Defect> defects = {};
  Buffer stored = {};  ///< What the nodes borrow.
  Reservation memory = {};
};

/// Reads the structure at `offset`, from at most `limit` bytes. The first read takes `guess` of them.
Result<Structure> read_structure(const ReadableFile& file, uint64_t offset, uint64_t limit, const Definition& type,
                                 uint64_t guess = UINT64_MAX);

}  // namespace lakekit::detail::pq_layout
