// Logging rows to a table, cheaply and durably.
#pragma once

#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "lakekit/api/codec/compression.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/data/structs.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/api/table/definition.hpp"
#include "lakekit/api/table/health.hpp"

namespace lakekit {
namespace detail::appending {
class State;

/// Structs of any type.
struct StructRows {
  const void* first;
  size_t count;
  Schema (*schema)();
  void (*fill)(BatchBuilder& builder, const void* first, size_t start, size_t count);
};
}  // namespace detail::appending

/// How an `Appender` keeps its journal, and when it commits.
struct AppenderOptions {
  std::shared_ptr<Storage> storage = nullptr;  ///< Null: chosen by the path.
  Durability durability = Durability::full;
  /// The journal's name, in `a-z`, `0-9`, `-` and `_`. Appenders that share a table need different names.
  std::string name = "default";
  /// Makes a table that exists fit this program: adds the schema's new fields, lets the fields that it lacks be null,
  /// and applies the definition's properties.
  bool update_table = false;
  /// The journal's size. An append takes 4 KiB or a multiple, and a flush starts when three quarters are in use.
  uint64_t journal_bytes = 1 << 20;
  /// While flushes fail or lag, the journal grows to at most this. Then appends wait for a flush, and fail if it does.
  uint64_t max_journal_bytes = 64 << 20;
  Duration flush_after = std::chrono::minutes(1);         ///< A flush also starts when a row has waited this long.
  std::optional<Compression> compression = std::nullopt;  ///< Default: the table's.
  Resources resources = {};                               ///< With an executor, flushes that fall due run there.
  HealthCallback on_health = nullptr;                     ///< Told of failed flushes, a backlog and damaged records.
};

/// Appends to a table through a journal: an append costs one sync, and a flush turns many appends into one commit.
/// Each row is committed exactly once, whenever the power goes. Any thread may use it.
class Appender {
 public:
  /// Opens the table at `path` for rows of `schema`, or creates it with `definition`, and commits what an earlier owner
  /// left in the journal. `Errc::conflict` if the journal has an owner. A table with a key, a constraint or a generated
  /// column is `Errc::unsupported`: use `Table`.
  static Result<Appender> open(std::string_view path, const Schema& schema, const TableDefinition& definition = {},
                               const AppenderOptions& options = {});

  Appender(Appender&& other) noexcept = default;
  Appender& operator=(Appender other) noexcept {
    state_.swap(other.state_);
    return *this;
  }
  /// Waits for a flush that is running, and starts none. Rows in the journal stay there for the next owner or upkeep.
  ~Appender();

  /// Appends one `LAKEKIT_FIELDS` struct or a contiguous range of them, all or none. They are durable on return. With
  /// `txn`, nothing happens if that work was appended before. After `Errc::outcome_unknown` they may have been
  /// appended.
  template <class Rows>
  Status append(const Rows& rows, const std::optional<TxnId>& txn = std::nullopt) {
    if constexpr (requires { std::data(rows) + std::size(rows); }) {
      return append_structs(erased(std::data(rows), std::size(rows)), txn);
    } else {
      return append_structs(erased(&rows, 1), txn);
    }
  }
  /// The same for a batch with the appender's schema.
  Status append(const Batch& rows, const std::optional<TxnId>& txn = std::nullopt);

  /// Commits all that was appended. After any failure it is safe to call again.
  Status flush();
  /// Starts a flush if a row has waited for `flush_after`. Appends do this too, so only an idle logger need call it.
  void flush_if_due();

  /// The greatest number that was appended for `app`, from which to carry on after a restart.
  std::optional<int64_t> txn_number(std::string_view app) const;

 private:
  explicit Appender(std::shared_ptr<detail::appending::State> state) : state_(std::move(state)) {}

  template <class Row>
  static detail::appending::StructRows erased(const Row* rows, size_t size) {
    return {rows, size, schema_of<Row>, [](BatchBuilder& builder, const void* first, size_t start, size_t count) {
              detail::mapping::append_rows(builder, std::span(static_cast<const Row*>(first) + start, count));
            }};
  }
  Status append_structs(const detail::appending::StructRows& rows, const std::optional<TxnId>& txn);

  std::shared_ptr<detail::appending::State> state_;
};

}  // namespace lakekit
