#include "cli/call.hpp"

namespace lakekit::cli {

Commands optimize_commands() {
  return {};
}

}  // namespace lakekit::cli
