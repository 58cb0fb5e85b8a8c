// Folding the steps of a transaction into the actions of one commit.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/txn/steps.hpp"

namespace lakekit::detail::txn {

LAKEKIT_INLINE bool is_empty(const delta::Actions& actions) {
  return !actions.protocol && !actions.metadata && actions.transactions.empty() && actions.domains.empty() &&
         actions.adds.empty() && actions.removes.empty() && actions.cdcs.empty();
}

inline delta::CommitInfo describe_steps(std::vector<Change>& steps) {
  delta::CommitInfo info;
  std::vector<std::string> operations;
  for (Change& step : steps) {
    for (const auto& [name, count] : step.metrics) {
      std::string& total = info.metrics[name];
      total = concat(static_cast<uint64_t>(parse_int(total).value_or(0)) + count);
    }
    if (step.operation.empty()) continue;
    if (operations.empty() || operations.back() != step.operation) operations.push_back(step.operation);
    info.parameters = std::move(step.parameters);
  }
  if (operations.size() == 1) {
    info.operation = operations[0];
    return info;
  }
  info.operation = "TRANSACTION";
  info.parameters.clear();
  if (!operations.empty()) info.parameters["operations"] = join(operations, ", ");
  return info;
}

/// Adds `later`, each in place of an earlier action with the same name.
template <class Action>
void keep_latest(std::vector<Action>& kept, std::vector<Action>& later, std::string Action::*name) {
  for (Action& action : later) {
    std::erase_if(kept, [&](const Action& earlier) { return earlier.*name == action.*name; });
    kept.push_back(std::move(action));
  }
}

template <class Action>
void move_to_end(std::vector<Action>& all, std::vector<Action>& more) {
  for (Action& action : more) all.push_back(std::move(action));
}

/// Drops each pair of an earlier action and a later one that undoes it, and notes their paths.
template <class Earlier, class Later>
void cancel_pairs(std::vector<Earlier>& earlier, std::vector<Later>& later, std::set<std::string>& paths) {
  if (earlier.empty() || later.empty()) return;
  std::set<std::string> undoing;
  std::set<std::string> undone;
  for (const Later& action : later) undoing.insert(delta::file_key(action));
  std::erase_if(earlier, [&](const Earlier& action) {
    if (!undoing.contains(delta::file_key(action))) return false;
    undone.insert(delta::file_key(action));
    paths.insert(action.path);
    return true;
  });
  std::erase_if(later, [&](const Later& action) { return undone.contains(delta::file_key(action)); });
}

inline bool changes_data(const delta::Actions& actions) {
  const auto changes = [](const delta::FileAction& file) { return file.data_change; };
  return std::any_of(actions.adds.begin(), actions.adds.end(), changes) ||
         std::any_of(actions.removes.begin(), actions.removes.end(), changes);
}

LAKEKIT_INLINE MergedSteps merge_steps(std::vector<Change> steps) {
  MergedSteps merged;
  delta::Actions& all = merged.actions;
  all.info = describe_steps(steps);
  std::set<std::string> cancelled;
  bool data_change = false;
  for (Change& change : steps) {
    delta::Actions& step = change.actions;
    data_change |= changes_data(step);
    if (step.protocol) all.protocol = std::move(step.protocol);
    if (step.metadata) all.metadata = std::move(step.metadata);
    keep_latest(all.transactions, step.transactions, &delta::SetTransaction::app_id);
    keep_latest(all.domains, step.domains, &delta::DomainMetadata::domain);
    cancel_pairs(all.adds, step.removes, cancelled);
    cancel_pairs(all.removes, step.adds, cancelled);
    move_to_end(all.adds, step.adds);
    move_to_end(all.removes, step.removes);
    move_to_end(all.cdcs, step.cdcs);
  }
  if (cancelled.empty()) return merged;

  // Rows that one step changed may now sit in a file that another step only rearranged.
  for (delta::RemoveFile& remove : all.removes) remove.data_change |= data_change;
  for (delta::AddFile& add : all.adds) {
    add.data_change |= data_change;
    cancelled.erase(add.path);
  }
  for (const std::string& path : cancelled) merged.cancelled.push_back(path);
  return merged;
}

}  // namespace lakekit::detail::txn
