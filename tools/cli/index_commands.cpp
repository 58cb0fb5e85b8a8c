#include "cli/call.hpp"

namespace lakekit::cli {

Commands index_commands() {
  return {};
}

}  // namespace lakekit::cli
