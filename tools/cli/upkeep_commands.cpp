#include "cli/call.hpp"

namespace lakekit::cli {

Commands upkeep_commands() {
  return {};
}

}  // namespace lakekit::cli
