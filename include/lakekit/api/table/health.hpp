// What an unattended table has to say for itself.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/api/storage/storage.hpp"

namespace lakekit {

/// What a health event is about.
enum class HealthKind : uint8_t {
  failed_upkeep,     ///< A flush, checkpoint, compaction or clean-up failed, and will be tried again.
  dropped_rows,      ///< Rows were given up by the policy, for age or for room.
  clock_jump,        ///< The clock was set, so ages are counted anew.
  damage,            ///< Stored bytes were found damaged, and were set aside or passed over.
  backlog,           ///< Rows are waiting that should have been committed or shipped by now.
  unknown_property,  ///< A `lakekit.*` property means nothing, and is probably misspelt.
};

/// The enumerator's own name, such as `dropped_rows`.
std::string_view name_of(HealthKind kind);

/// Something that happened with no caller there to be told.
struct HealthEvent {
  HealthKind kind = HealthKind::failed_upkeep;
  Timestamp time = {};       ///< By the storage's clock.
  std::string path = {};     ///< The file that it concerns, or else the table.
  std::string message = {};  ///< One line: what happened, and what was done about it.
  uint64_t rows = 0;         ///< Rows that were lost or dropped, as far as is known.
};

/// Called on the thread that met the event. It must not write to the table.
using HealthCallback = std::function<void(const HealthEvent&)>;

/// The latest events of the table at `path`, oldest first, whichever process met them. The table need not open.
/// Repetitions are one event, with the sum of their rows. A null `storage` is chosen by the path.
Result<std::vector<HealthEvent>> health_report(std::string_view path, std::shared_ptr<Storage> storage = nullptr);

}  // namespace lakekit
