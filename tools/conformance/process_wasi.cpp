// WASI starts no processes.

#ifdef __wasi__

#include "conformance/process.hpp"

namespace lakekit::conformance {

std::string own_program() {
  return "lakekit";
}

Result<Answer> run_process(const std::string& command, const std::vector<std::string>&, Duration) {
  return detail::fail(Errc::unsupported, "cannot run ", command,
                      " from WebAssembly; give this command as --reader to a native lakekit");
}

}  // namespace lakekit::conformance

#endif
