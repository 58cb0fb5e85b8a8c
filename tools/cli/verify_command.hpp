// verify.
#pragma once

#include "cli/command.hpp"
#include "lakekit/api/ops/verify.hpp"

namespace lakekit::cli {

Command verify_command();

/// The one line with which a command ends that has found these.
Error first_fault(const std::vector<Fault>& faults);

}  // namespace lakekit::cli
