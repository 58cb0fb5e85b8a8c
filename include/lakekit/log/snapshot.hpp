// One version of a Delta table.
#pragma once

#include <memory>

#include "lakekit/scan/dataset.hpp"

namespace lakekit {
namespace detail::delta {
struct SnapshotState;
}

/// A table at one version. It never changes, is cheap to copy, and may be used from several threads.
class Snapshot final : public Dataset {
 public:
  explicit Snapshot(std::shared_ptr<const detail::delta::SnapshotState> state) : state_(std::move(state)) {}

  /// For the library's own use; see log/state.hpp.
  const detail::delta::SnapshotState& state() const { return *state_; }

 private:
  std::shared_ptr<const detail::delta::SnapshotState> state_;
};

}  // namespace lakekit
