#include "cli/call.hpp"

namespace lakekit::cli {

Commands inspect_commands() {
  return {};
}

}  // namespace lakekit::cli
