// Deciding, for some keys, between their events, their stored rows and their remembered deletes.
#pragma once

#include <vector>

#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/distinct.hpp"
#include "lakekit/detail/ops/rows/upsert/deleted_keys.hpp"
#include "lakekit/detail/ops/rows/upsert/events.hpp"

namespace lakekit::detail::rows {

/// The columns of the batches that are joined. Each starts with the key and any ordering column.
///
/// Events go on with their number in the input, `Events::deletes`, `Events::unchanged`, and perhaps the whole row.
/// Stored rows go on, perhaps, with the whole row, and end with their `Positions`. Deleted keys have no more.
struct JoinLayout {
  size_t key_width = 0;
  bool ordered = false;
  bool whole_events = false;

  size_t identity_width() const { return key_width + ordered; }
  size_t number() const { return identity_width(); }
  size_t deletes() const { return identity_width() + 1; }
  size_t unchanged() const { return identity_width() + 2; }
  size_t event_row() const { return identity_width() + 3; }
  size_t stored_row() const { return identity_width(); }
};

/// Where a join's decisions go.
struct JoinOutput {
  Editor& editor;
  DeletedKeys& deleted_keys;
  const EventReader& reader;
  bool only_new_keys = false;  ///< A key that the table holds, or remembers as deleted later, is an error.
  /// A bit for each event that is to be written as it came. That is left to a pass over the input, which keeps its
  /// order, and with it any clustering.
  Buffer inserts = {};
  Buffer updates = {};
  uint64_t effective = 0;  ///< Events that changed the table's rows.
};

/// Holds every event of its keys, with those of one key in the order they came. It borrows them.
class Join {
 public:
  static Result<Join> make(const JoinLayout& layout, const Batch& events);

  /// The events without those that others have made moot.
  Result<Batch> effective_events();
  /// `stored` and `deleted` hold all rows with these keys, and may hold others.
  Status decide(const Batch& stored, const Batch& deleted, JoinOutput& output);

 private:
  /// What the table has for a key.
  struct Incumbent {
    uint32_t stored = DistinctRows::none;
    uint32_t deleted = DistinctRows::none;
  };

  Join(const JoinLayout& layout, const Batch& events);

  int compare_ordering(const Batch& a, uint32_t a_row, const Batch& b, uint32_t b_row) const;
  Error key_taken(uint32_t event) const;
  bool is_delete(uint32_t event) const;
  bool is_whole(uint32_t event) const;
  bool keeps(uint32_t event, size_t column) const;
  const std::vector<uint32_t>& history_of(uint32_t key);
  Result<std::vector<uint32_t>> find_incumbents(const Batch& rows, uint32_t Incumbent::*role);
  bool applies(uint32_t event, uint32_t key) const;
  size_t merge_row(uint32_t key, BatchBuilder& merged);
  Status write_merged(std::span<const uint32_t> keys, bool replacing, JoinOutput& output);
  void remove_stored(std::span<const uint32_t> stored_keys, Editor& editor) const;

  JoinLayout layout_;
  const Batch* events_;
  const Batch* stored_ = nullptr;
  const Batch* deleted_ = nullptr;
  DistinctRows index_;
  Reservation memory_;
  std::vector<uint32_t> newest_;   // by key: the event that wins among the input's
  std::vector<uint32_t> last_;     // by key: the event that came last
  std::vector<uint32_t> earlier_;  // by event: the one of its key that came before it
  std::vector<Incumbent> incumbents_;
  std::vector<uint32_t> history_;
};

}  // namespace lakekit::detail::rows
