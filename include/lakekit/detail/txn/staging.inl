// Gathering the steps of a transaction, and committing them.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/publish.hpp"
#include "lakekit/detail/delta/schema/features.hpp"
#include "lakekit/detail/txn/conflicts.hpp"
#include "lakekit/detail/txn/staging.hpp"
#include "lakekit/detail/txn/steps.hpp"
#include "lakekit/detail/txn/table_state.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE Result<Transaction> Staging::begin(const Table& table, const Snapshot& base) {
  if (const auto& definition = base.state().definition) {
    if (const Status writable = delta::check_writable(*definition); !writable) return writable.error().at(table.path());
  }
  return Transaction(std::make_unique<Staging>(table, base));
}

LAKEKIT_INLINE Staging::Staging(Table table, Snapshot base)
    : table_(std::move(table)), base_(base), definition_(base.state().definition), view_(std::move(base)) {}

LAKEKIT_INLINE Staging::~Staging() {
  discard_files(0);
}

LAKEKIT_INLINE int64_t Staging::now_millis() const {
  // A device that boots in 1970 must not date its removals so that they have expired already.
  return std::max(delta::to_millis(location().storage->now()), base_.state().timestamp);
}

LAKEKIT_INLINE Status Staging::check_open() const {
  if (!ended_) return {};
  return fail(Errc::invalid_argument, location().path, ": this transaction has ended; begin another");
}

LAKEKIT_INLINE Result<Snapshot> Staging::view() {
  LAKEKIT_CHECK(check_open());
  if (!table_exists()) return no_table(location());
  for (; steps_in_view_ < steps_.size(); ++steps_in_view_) {
    const delta::Actions& actions = steps_[steps_in_view_].actions;
    const bool only_anchors_yet = !view_.state().definition && !actions.metadata;
    auto state = std::make_shared<snapshot::SnapshotState>(view_.state());
    if (!only_anchors_yet) {
      LAKEKIT_TRY(const Snapshot next, snapshot::advance(view_, actions, ""));
      *state = next.state();
    }
    state->version = base_.version();
    view_ = Snapshot(std::move(state));
  }
  return view_;
}

LAKEKIT_INLINE std::optional<int64_t> Staging::txn_number(std::string_view app) const {
  for (size_t step = steps_.size(); step-- > 0;) {
    for (const delta::SetTransaction& txn : steps_[step].actions.transactions) {
      if (txn.app_id == app) return txn.version;
    }
  }
  return base_.state().txn_number(app);
}

LAKEKIT_INLINE Result<std::vector<snapshot::MatchedFile>> Staging::read_files(const Expr& where) {
  LAKEKIT_TRY(const Snapshot table, view());
  LAKEKIT_TRY(auto files, snapshot::match_files(table, where));
  reads_.filters.push_back(where);
  if (where.empty()) {
    reads_.all_files = true;
  } else {
    for (const snapshot::MatchedFile& file : files) reads_.files.insert(delta::path_key(file.add.path));
  }
  return files;
}

LAKEKIT_INLINE Result<writing::DataWriter> Staging::open_writer(delta::FileOptions writer_options) {
  LAKEKIT_TRY(const Snapshot table, view());
  writer_options.durability = options().durability;
  writer_options.resources = options().resources;
  return writing::DataWriter::open(table, writer_options);
}

LAKEKIT_INLINE Result<std::vector<delta::AddFile>> Staging::finish_writer(writing::DataWriter& writer) {
  LAKEKIT_TRY(auto adds, writer.finish());
  for (const delta::AddFile& add : adds) {
    LAKEKIT_TRY(std::string path, delta::resolve_path(location(), add.path));
    own(std::move(path));
  }
  return adds;
}

LAKEKIT_INLINE Status Staging::put_file(std::string_view relative, Bytes content) {
  std::string path = location().file(relative);
  LAKEKIT_TRY(const auto file, location().storage->create(path, Placement::unique, options().durability));
  LAKEKIT_CHECK(file->append(content));
  LAKEKIT_CHECK(file->close());
  own(std::move(path));
  return {};
}

LAKEKIT_INLINE void Staging::own(std::string path) {
  owned_.push_back(std::move(path));
}

LAKEKIT_INLINE void Staging::discard_files(size_t keep) {
  // No commit names them, so one that cannot be removed is harmless, and vacuum gets it.
  for (; owned_.size() > keep; owned_.pop_back()) (void)location().storage->remove(owned_.back());
}

LAKEKIT_INLINE Status Staging::check_removable() const {
  if (!table_exists() || !definition_->settings.append_only) return {};
  return fail(Errc::invalid_argument, location().path, ": the table is append-only; to change or remove rows, set ",
              delta::property::append_only, " to false");
}

LAKEKIT_INLINE Status Staging::stage_definition(delta::Actions& actions) {
  if (!actions.metadata && !table_exists()) return no_table(location());
  const delta::Metadata& metadata = actions.metadata ? *actions.metadata : definition_->metadata;
  delta::Protocol protocol = table_exists() ? definition_->protocol : delta::Protocol{};
  if (actions.protocol) protocol = delta::merge_protocols(protocol, *actions.protocol);
  LAKEKIT_TRY(protocol, delta::required_protocol(protocol, metadata));
  LAKEKIT_TRY(auto definition, delta::define_table(protocol, metadata));
  LAKEKIT_CHECK(delta::check_writable(*definition));
  LAKEKIT_CHECK(TableState::of(table_).hooks.check_definition(*definition));
  actions.protocol.reset();
  if (!table_exists() || protocol != definition_->protocol) actions.protocol = std::move(protocol);
  definition_ = std::move(definition);
  return {};
}

LAKEKIT_INLINE Status Staging::stage(Change change) {
  LAKEKIT_CHECK(check_open());
  delta::Actions& actions = change.actions;
  for (const delta::RemoveFile& remove : actions.removes) {
    if (remove.data_change && !change.repairs) LAKEKIT_CHECK(check_removable());
  }
  if (actions.metadata || actions.protocol) LAKEKIT_CHECK(stage_definition(actions));
  steps_.push_back(std::move(change));
  return {};
}

LAKEKIT_INLINE Status Staging::atomically(const std::function<Status()>& operation) {
  LAKEKIT_CHECK(check_open());
  const BudgetScope budget(options().resources.memory);
  const size_t steps = steps_.size();
  const size_t files = owned_.size();
  auto definition = definition_;
  Status outcome = operation();
  if (outcome) return outcome;
  while (steps_.size() > steps) steps_.pop_back();
  discard_files(files);
  definition_ = std::move(definition);
  view_ = base_;
  steps_in_view_ = 0;
  return outcome;
}

LAKEKIT_INLINE void Staging::drop_cancelled_files(const std::vector<std::string>& uris) {
  for (const std::string& uri : uris) {
    const auto path = delta::resolve_path(location(), uri);
    if (path && std::erase(owned_, *path) != 0) (void)location().storage->remove(*path);
  }
}

/// Whether `ours` may follow `rival`, which follows `tip`. If both create the same table, ours no longer does.
inline Status pass_rival(const Snapshot& tip, const ReadSet& reads, delta::Actions& ours, const delta::Actions& rival) {
  if (const auto& definition = tip.state().definition) return check_conflict(*definition, reads, ours, rival);
  if (!reads.joins_twin || !create_the_same_table(ours, rival)) return fail(Errc::conflict, "created the table");
  LAKEKIT_TRY(const auto definition, delta::define_table(*ours.protocol, *ours.metadata));
  ours.protocol.reset();
  ours.metadata.reset();
  delta::Actions rest = rival;
  rest.protocol.reset();
  rest.metadata.reset();
  return check_conflict(*definition, reads, ours, rest);
}

LAKEKIT_INLINE Result<Version> Staging::publish_steps() {
  TableState& table = TableState::of(table_);
  LAKEKIT_CHECK(table.hooks.complete_steps(*this));
  MergedSteps merged = merge_steps(std::move(steps_));
  if (is_empty(merged.actions)) return base_.version();
  if (!table_exists()) return no_table(location());
  drop_cancelled_files(merged.cancelled);

  delta::Actions& actions = merged.actions;
  if (base_.version() >= 0) LAKEKIT_CHECK(table.hooks.before_commit(table_, base_, actions));
  actions.info->is_blind_append =
      reads_.filters.empty() && reads_.files.empty() && !reads_.all_files && actions.removes.empty();
  const delta::Definition* before = base_.state().definition.get();
  actions.info->isolation_level =
      !before || is_serializable(*before, reads_, actions) ? "Serializable" : "WriteSerializable";

  Snapshot tip = base_;
  const auto pass = [&](const delta::Actions& rival, std::string_view text) -> Status {
    LAKEKIT_CHECK(pass_rival(tip, reads_, actions, rival));
    LAKEKIT_TRY(tip, snapshot::advance(tip, rival, text));
    return {};
  };
  delta::Publisher publisher(base_.state(), actions, owned_, options().durability, pass);
  const Status published = publisher.run(table.cached().version());
  if (published || published.error().code() == Errc::outcome_unknown) owned_.clear();
  if (!published) return published.error();

  // The commit stands, even if there is no memory for its snapshot.
  committed_ = true;
  if (const auto committed = snapshot::advance(tip, publisher.written(), publisher.text())) {
    table.learn(*committed);
    table.hooks.after_commit(table_, *committed, actions);
  }
  return publisher.version();
}

LAKEKIT_INLINE Result<Version> Staging::commit() {
  LAKEKIT_CHECK(check_open());
  const BudgetScope budget(options().resources.memory);
  auto version = publish_steps();
  ended_ = true;
  discard_files(0);
  return version;
}

}  // namespace lakekit::detail::txn
