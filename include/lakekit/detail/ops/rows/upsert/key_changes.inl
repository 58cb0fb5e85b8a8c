// A key change is a delete, and then a row that names the columns which stay as they were. Key changes are rare, so the
// history of the few keys concerned is replayed row by row.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/ops/rows/upsert/deleted_keys.hpp"
#include "lakekit/detail/ops/rows/upsert/key_changes.hpp"
#include "lakekit/detail/snapshot/history.hpp"

namespace lakekit::detail::rows {

class KeyChanges {
 public:
  KeyChanges(Staging& staging, const EventReader& reader, writing::Spool& spool)
      : staging_(staging),
        reader_(reader),
        identity_(reader.identity()),
        spool_(spool),
        table_(staging.definition().schema) {}

  Status resolve() {
    LAKEKIT_CHECK(find_changes());
    LAKEKIT_CHECK(pair_with_deletes());
    LAKEKIT_CHECK(collect_steps());
    LAKEKIT_TRY(const Snapshot view, staging_.view());
    LAKEKIT_CHECK(read_stored(view, true));
    Status outcome = replay();
    if (outcome || staging_.base().version() < 1) return outcome;
    // The delete may have gone into an earlier commit. The version before it has the old row's last values, unless
    // some event came and was outdone within one commit.
    constexpr size_t most_versions_back = 16;
    LAKEKIT_TRY(const std::vector<HistoryEntry> history, staging_.base().history());
    for (size_t back = 0; !outcome && back < std::min(history.size(), most_versions_back); ++back) {
      const auto outdone = history[back].metrics.find("numSourceRowsIgnored");
      if (history[back].version == 0 || (outdone != history[back].metrics.end() && outdone->second != "0")) break;
      const Result<Snapshot> earlier =
          snapshot::snapshot_as_of(staging_.base(), {.version = history[back].version - 1});
      if (!earlier || !read_stored(*earlier, false)) break;
      outcome = replay();
    }
    return outcome;
  }

  Status write(writing::Spool& filled) {
    uint64_t first = 0;
    return spool_.for_each([&](const Batch& input) -> Status {
      const uint64_t start = std::exchange(first, first + input.rows);
      BatchBuilder rows(input.schema);
      for (auto change = changes_.lower_bound(start); change != changes_.end() && change->first < first; ++change) {
        const auto row = static_cast<size_t>(change->first - start);
        rows.append_rows(input, rows.size(), row - rows.size());
        LAKEKIT_TRY(const std::vector<Value> values, filled_row(input, row, change->second));
        rows.append_row(values);
      }
      if (rows.size() == 0) return filled.add(input);
      rows.append_rows(input, rows.size(), input.rows - rows.size());
      LAKEKIT_TRY(const Batch patched, rows.finish());
      LAKEKIT_TRY(const Events events, reader_.read(patched, nullptr));
      const KeyPlaces places(identity_.key, events.rows);
      LAKEKIT_CHECK(reader_.check(events, &places));
      return filled.add(patched);
    });
  }

 private:
  using Key = std::vector<Value>;
  using Cells = std::vector<std::optional<Value>>;

  struct Less {
    bool operator()(const Value& a, const Value& b) const { return compare(a, b) < 0; }
    bool operator()(const Key& a, const Key& b) const {
      return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(), *this);
    }
  };

  struct Change {
    Key new_key = {};
    Value position = {};
    std::optional<Key> old_key = std::nullopt;
    bool is_paired = false;    ///< The delete just before it has its position.
    bool is_outdated = false;  ///< The new key was deleted later.
    Cells carried = {};
  };

  /// A stored row, or an event.
  struct Step {
    Key key = {};
    Value position = {};  ///< Null without an ordering column.
    Cells cells = {};
    bool is_live = true;
    Change* change = nullptr;
  };

  Key key_at(const Batch& rows, size_t row) const {
    Key key;
    for (const size_t column : identity_.key) key.push_back(rows.columns[column].value_at(row));
    return key;
  }

  Value position_at(const Batch& rows, size_t row) const {
    return identity_.ordering ? rows.columns[*identity_.ordering].value_at(row) : Value();
  }

  static bool is_delete(const Events& events, size_t row) { return get_bit(events.deletes.values.data(), row); }

  /// `visit` also gets the number of the first event.
  Status for_each_batch_of_events(const std::function<Status(const Events&, uint64_t)>& visit) {
    uint64_t first = 0;
    return spool_.for_each([&](const Batch& input) -> Status {
      LAKEKIT_TRY(const Events events, reader_.read(input, nullptr));
      return visit(events, std::exchange(first, first + input.rows));
    });
  }

  Status find_changes() {
    Events before;
    return for_each_batch_of_events([&](const Events& events, uint64_t first) -> Status {
      LAKEKIT_CHECK(memory_.grow(events.key_changes.size() * (2 * identity_.key.size() + 4) * sizeof(Value)));
      for (const uint32_t row : events.key_changes) {
        Change& change = changes_[first + row] = {key_at(events.rows, row), position_at(events.rows, row)};
        const Events& holder = row == 0 ? before : events;
        const size_t previous = (row == 0 ? before.rows.rows : row) - 1;
        if (first + row == 0 || !is_delete(holder, previous)) continue;
        change.old_key = key_at(holder.rows, previous);
        change.is_paired = position_at(holder.rows, previous) == change.position;
      }
      before = events;
      return {};
    });
  }

  /// The two halves have one position, also if other events came between them.
  Status pair_with_deletes() {
    if (!identity_.ordering) return {};
    std::map<Value, std::set<Key, Less>, Less> deleted_at;
    std::multimap<Key, Change*, Less> by_new_key;
    for (auto& [number, change] : changes_) {
      if (!change.is_paired) deleted_at.try_emplace(change.position);
      by_new_key.emplace(change.new_key, &change);
    }
    const auto note = [&](const Key& key, const Value& position) {
      const auto keys = deleted_at.find(position);
      if (keys != deleted_at.end() && keys->second.size() < 2) keys->second.insert(key);
    };
    LAKEKIT_CHECK(for_each_batch_of_events([&](const Events& events, uint64_t) {
      for (size_t row = 0; row < events.rows.rows; ++row) {
        if (is_delete(events, row)) note(key_at(events.rows, row), position_at(events.rows, row));
      }
      return Status();
    }));
    LAKEKIT_TRY(const DeletedKeys remembered, DeletedKeys::open(staging_, identity_));
    LAKEKIT_CHECK(remembered.for_each([&](const Batch& keys) {
      for (size_t row = 0; row < keys.rows; ++row) {
        Key key;
        for (size_t part = 0; part < identity_.key.size(); ++part) key.push_back(keys.columns[part].value_at(row));
        const Value position = keys.columns[key.size()].value_at(row);
        note(key, position);
        for (auto [one, end] = by_new_key.equal_range(key); one != end; ++one) {
          one->second->is_outdated |= compare(position, one->second->position) > 0;
        }
      }
      return Status();
    }));
    for (auto& [number, change] : changes_) {
      if (!change.is_paired && deleted_at[change.position].size() == 1)
        change.old_key = *deleted_at[change.position].begin();
    }
    return {};
  }

  Status keep(Step& step, size_t column, Value value) {
    LAKEKIT_CHECK(memory_.grow(3 * (sizeof(Value) * (1 + value.children().size()) + value.bytes().size())));
    step.cells[column] = std::move(value);
    return {};
  }

  Status collect_steps() {
    for (const auto& [number, change] : changes_) {
      keys_.insert(change.new_key);
      if (change.old_key) keys_.insert(*change.old_key);
    }
    LAKEKIT_CHECK(for_each_batch_of_events([&](const Events& events, uint64_t first) -> Status {
      for (size_t row = 0; row < events.rows.rows; ++row) {
        Key key = key_at(events.rows, row);
        if (!keys_.contains(key)) continue;
        const auto change = changes_.find(first + row);
        Step& step =
            steps_.emplace_back(Step{std::move(key), position_at(events.rows, row), Cells(table_.size()),
                                     !is_delete(events, row), change == changes_.end() ? nullptr : &change->second});
        for (size_t column = 0; step.is_live && column < table_.size(); ++column) {
          if (!events.unchanged.is_null(row) && get_bit(as_bytes(events.unchanged.bytes_at(row)).data(), column))
            continue;
          LAKEKIT_CHECK(keep(step, column, events.rows.columns[column].value_at(row)));
        }
      }
      return {};
    }));
    std::stable_sort(steps_.begin(), steps_.end(),
                     [](const Step& a, const Step& b) { return Less()(a.position, b.position); });
    return {};
  }

  /// Adds the rows of `version` whose keys are concerned and have none yet.
  Status read_stored(const Snapshot& version, bool is_live) {
    std::vector<Value> wanted;
    for (const Key& key : keys_) {
      if (!stored_.contains(key)) wanted.push_back(key[0]);
    }
    if (wanted.empty()) return {};
    LAKEKIT_TRY(Scan scan, version.scan({.where = col(table_[identity_.key[0]].name).in(std::move(wanted))}));
    return for_each_batch(scan, [&](const Batch& scanned) -> Status {
      LAKEKIT_TRY(const Batch rows, reader_.checks().conform(scanned, nullptr));
      for (size_t row = 0; row < rows.rows; ++row) {
        const Key key = key_at(rows, row);
        if (!keys_.contains(key) || stored_.contains(key)) continue;
        Step& step = stored_[key] = {key, position_at(rows, row), Cells(table_.size()), is_live};
        for (size_t column = 0; column < table_.size(); ++column) {
          LAKEKIT_CHECK(keep(step, column, rows.columns[column].value_at(row)));
        }
      }
      return {};
    });
  }

  /// Sets what each change carries. A deleted row keeps its values, since the change that takes them comes after it.
  Status replay() {
    std::map<Key, Step, Less> rows = stored_;
    for (const Step& step : steps_) {
      Step& row = rows.try_emplace(step.key, Step{{}, step.position, Cells(table_.size()), false}).first->second;
      if (Less()(step.position, row.position)) continue;
      const auto old = step.change && step.change->old_key ? rows.find(*step.change->old_key) : rows.end();
      const bool has_old = old != rows.end() && !Less()(step.position, old->second.position);
      if (step.change) step.change->carried = Cells(table_.size());
      for (size_t column = 0; step.is_live && column < table_.size(); ++column) {
        if (step.cells[column]) {
          row.cells[column] = step.cells[column];
        } else if (step.change && has_old && old->second.cells[column]) {
          row.cells[column] = step.change->carried[column] = old->second.cells[column];
        } else if (!row.is_live) {
          if (step.change && !step.change->is_outdated) return lost_value(step, column);
          row.cells[column].reset();
        }
      }
      row.is_live = step.is_live;
      if (step.is_live) row.position = step.position;
    }
    return {};
  }

  Error lost_value(const Step& step, size_t column) const {
    std::vector<std::string> parts;
    for (const Value& part : step.key) parts.push_back(to_text(part));
    return fail(Errc::invalid_data, "the input creates the key ", quote(join(parts, ", ")), " with ",
                quote(table_[column].name),
                " unchanged, but the row that had its old key is not found; load it together with that row's events, ",
                "or put the value in the event");
  }

  Result<std::vector<Value>> filled_row(const Batch& input, size_t row, const Change& change) const {
    std::vector<Value> values;
    for (const Column& column : input.columns) values.push_back(column.value_at(row));
    values[*reader_.op_column()] = "U";
    Value& unchanged = values[*reader_.unchanged_column()];
    std::vector<Value> still_unchanged;
    for (const Value& name : unchanged.children()) {
      const std::optional<size_t> column = table_.find(name.bytes()), own = input.schema.find(name.bytes());
      if (column && own && *column < change.carried.size() && change.carried[*column]) {
        LAKEKIT_TRY(values[*own], cast(*change.carried[*column], input.schema[*own].type));
      } else {
        still_unchanged.push_back(name);
      }
    }
    unchanged = Value::from_children(unchanged.type(), std::move(still_unchanged));
    return values;
  }

  Staging& staging_;
  const EventReader& reader_;
  const Identity& identity_;
  writing::Spool& spool_;
  Schema table_;
  Reservation memory_;
  std::map<uint64_t, Change> changes_;  // by the number of the event
  std::set<Key, Less> keys_;
  std::vector<Step> steps_;
  std::map<Key, Step, Less> stored_;
};

LAKEKIT_INLINE Status fill_key_changes(Staging& staging, const EventReader& reader, writing::Spool& events,
                                       writing::Spool& filled) {
  KeyChanges changes(staging, reader, events);
  LAKEKIT_CHECK(changes.resolve());
  return changes.write(filled);
}

LAKEKIT_INLINE txn::FindHalf key_change_halves(const Schema& input, const UpsertOptions& options) {
  if (options.op_column.empty() || !input.find("_unchanged")) return nullptr;
  return [&options](const Batch& rows, size_t row) {
    const std::optional<size_t> index = rows.schema.find(options.op_column);
    if (!index || rows.columns[*index].type.id() != TypeId::string || rows.columns[*index].is_null(row))
      return txn::Half::none;
    const std::string_view op = rows.columns[*index].bytes_at(row);
    return op == "D" ? txn::Half::first : op == "K" ? txn::Half::second : txn::Half::none;
  };
}

}  // namespace lakekit::detail::rows
