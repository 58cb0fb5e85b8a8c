// Expressions checked against a schema, and evaluated on its batches.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lakekit/api/data/batch.hpp"
#include "lakekit/api/query/expr.hpp"
#include "lakekit/detail/expr/syntax/rewrite.hpp"

namespace lakekit::detail {

/// A top-level column's index in the schema, then an index for each struct field below it.
using FieldPath = std::vector<size_t>;

/// A column that must hold one of `values`, which have its type and are not null.
struct EqualitySet {
  FieldPath path = {};
  std::vector<Value> values = {};
};

/// An expression with its names resolved, its types settled and its constants folded. It remembers its answers for the
/// latest dictionaries, so give each thread a copy; copies are cheap.
///
/// The batches it is given have a column for each field of the schema, but only those in `columns()` are looked at:
/// the others may be default-constructed.
class BoundExpr {
 public:
  /// TRUE.
  BoundExpr();

  /// An unknown name or a mismatch of types is `Errc::invalid_argument`.
  static Result<BoundExpr> bind(const Expr& expression, const Schema& schema);
  /// As `bind`, for a test: it must be boolean, and an empty one is TRUE.
  static Result<BoundExpr> bind_filter(const Expr& test, const Schema& schema);
  /// As `bind`, then converted as SQL does when it stores a value in a column of `type`.
  static Result<BoundExpr> bind_as(const Expr& expression, const Schema& schema, const Type& type);

  const Type& type() const;
  /// The top-level columns it reads, ascending.
  std::vector<size_t> columns() const;
  /// True if it is the constant TRUE.
  bool always_true() const;
  /// True if it is the constant FALSE or NULL.
  bool never_true() const;

  /// The operands of its top-level AND, in order; none for TRUE. Keep the order unless no later one `can_fail`.
  std::vector<BoundExpr> conjuncts() const;
  /// True if some row could make it fail, as a division by zero does.
  bool can_fail() const;
  /// What `=` and `IN` demand of every matching row, for Bloom filters and dictionaries. Floats are left out.
  std::vector<EqualitySet> equality_sets() const;

  /// A value for each row; strings may come as a dictionary. Rows whose bit in `wanted` is clear cannot fail, and get
  /// any value.
  Result<Column> evaluate(const Batch& batch, const uint8_t* wanted = nullptr);
  /// A bitmap of the rows where the test is true, not false or null. It is padded with zeros to whole 64-bit words.
  Result<Buffer> select(const Batch& batch);
  /// Clears the bits of the rows where the test is not true. Rows that are already clear cannot fail.
  Status narrow(const Batch& batch, uint8_t* selection);

  const expr::Node& root() const { return *root_; }

  /// One test's answer for each entry of a dictionary.
  struct DictionaryAnswers {
    const expr::Node* test = nullptr;
    std::shared_ptr<const Column> dictionary = nullptr;
    Buffer answers = {};
    uint32_t matches = 0;
    uint32_t first_match = 0;
    uint32_t last_match = 0;
  };

 private:
  explicit BoundExpr(std::shared_ptr<const expr::Node> root) : root_(std::move(root)) {}

  std::shared_ptr<const expr::Node> root_;
  std::vector<DictionaryAnswers> remembered_;
};

}  // namespace lakekit::detail
