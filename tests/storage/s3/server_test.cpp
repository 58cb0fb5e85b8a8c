#include <cstdlib>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/storage/s3_storage.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "support/storage_contract.hpp"

namespace server_test {

using namespace lakekit;
using namespace testing;

// tests/long/test_s3.py starts a server, and runs this with its address and a folder on it.
TEST_CASE("a real S3 server keeps the contract" * doctest::skip(!std::getenv("LAKEKIT_TEST_S3_FOLDER"))) {
  const char* endpoint = std::getenv("AWS_ENDPOINT_URL");
  if (!endpoint || !std::string_view(endpoint).starts_with("http://127.0.0.1:")) std::abort();
  const std::string folder = std::getenv("LAKEKIT_TEST_S3_FOLDER");
  const auto storage = must(s3_storage({.endpoint = endpoint}));
  check_storage_contract(*storage, folder);

  const std::string large = random_text(1, 11 << 20), path = folder + "/in-parts";
  {
    const detail::BudgetScope scope(memory_limit(1 << 20));
    must(storage->put_if_absent(path, detail::as_bytes(large), Durability::full));
  }
  check_fails(storage->put_if_absent(path, detail::as_bytes(random_text(2, 6 << 20)), Durability::full),
              Errc::already_exists);
  CHECK((get_text(*storage, path) == large));
}

}  // namespace server_test
