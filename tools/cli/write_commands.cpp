#include "cli/call.hpp"

namespace lakekit::cli {

Commands write_commands() {
  return {};
}

}  // namespace lakekit::cli
