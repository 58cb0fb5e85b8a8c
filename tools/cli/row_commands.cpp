#include "cli/call.hpp"

namespace lakekit::cli {

Commands row_commands() {
  return {};
}

}  // namespace lakekit::cli
