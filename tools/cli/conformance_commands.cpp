#include "cli/call.hpp"

namespace lakekit::cli {

Commands conformance_commands() {
  return {};
}

}  // namespace lakekit::cli
