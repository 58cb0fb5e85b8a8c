// Where each column of a scan comes from, in one file.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lakekit/detail/codec/roaring/roaring.hpp"
#include "lakekit/detail/parquet/read/file/file.hpp"
#include "lakekit/detail/parquet/read/plan/plan.hpp"

namespace lakekit::detail::pq_read {

struct Binding {
  enum class Kind : uint8_t {
    constant,  ///< A partition value, or null for what the file lacks.
    position,
    leaf,
    structure,
    list,
    variant,
  };

  Kind kind = Kind::constant;
  Type type = {};
  bool nullable = true;
  const Node* node = nullptr;
  Value constant = {};
  /// One for each field of `type`; a variant has one, the struct that it is stored as. If none of them is in the file,
  /// one more follows, read only for its levels.
  std::vector<Binding> children = {};
};

/// A file, and what the table adds to it. scan/file_scan.hpp explains the members.
struct Input {
  std::shared_ptr<const File> file = nullptr;
  std::vector<Value> constants = {};
  std::shared_ptr<const RoaringBitmap> deleted = nullptr;
  std::shared_ptr<const RoaringBitmap> only = nullptr;
};

struct BoundFile : Input {
  std::vector<Binding> columns = {};  ///< One for each column of the plan; only those in use are filled in.

  /// The binding of a column, or of a field in its structs, or of the constant that encloses it.
  const Binding& at(std::span<const size_t> path) const;
};

Result<BoundFile> bind_file(const Plan& plan, Input input);

/// Adds the leaves that a binding reads.
void collect_leaves(const Binding& binding, std::vector<size_t>& leaves);

}  // namespace lakekit::detail::pq_read
