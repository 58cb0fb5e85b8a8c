#include "cli/call.hpp"

namespace lakekit::cli {

Commands change_commands() {
  return {};
}

}  // namespace lakekit::cli
