// Any bytes as the files of a table: `verify` may find what it likes, and may not crash.
//
// The input is files, each as its name, a newline, its content and `separator`. Without a name it is the first commit.

#include "lakekit/api/ops/verify.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lakekit;
  constexpr std::string_view separator = "\n--next--\n";
  const std::shared_ptr<Storage> storage = memory_storage();
  for (std::string_view rest = detail::as_text({data, size}); !rest.empty();) {
    std::string_view file = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(rest.size(), file.size() + separator.size()));
    std::string_view name = "_delta_log/00000000000000000000.json";
    if (!file.starts_with('{')) {
      name = file.substr(0, file.find('\n'));
      file.remove_prefix(std::min(file.size(), name.size() + 1));
    }
    (void)storage->replace(detail::concat("/t/", name), detail::as_bytes(file), Durability::none);
  }
  const Result<VerifyReport> report =
      verify("/t", {.storage = storage, .resources = {.memory = memory_limit(8 << 20)}, .strict = true});
  if (report) (void)to_junit(*report);
  return 0;
}
