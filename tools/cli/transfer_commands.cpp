#include "cli/call.hpp"

namespace lakekit::cli {

Commands transfer_commands() {
  return {};
}

}  // namespace lakekit::cli
