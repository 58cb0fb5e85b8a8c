#include "lakekit/api/core/buffer.hpp"

#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "support/check.hpp"

namespace buffer_test {
using namespace lakekit;
using testing::check_fails;
using testing::must;

TEST_CASE("a buffer reuses its memory only while nobody else holds it") {
  Buffer buffer = must(Buffer::copy_of(detail::as_bytes("first")));
  const uint8_t* memory = buffer.data();
  must(buffer.reset(3));
  CHECK(buffer.data() == memory);

  const Buffer kept = buffer.slice(1, 2);
  must(buffer.append(detail::as_bytes("!")));
  CHECK(buffer.data() != memory);
  CHECK(buffer.text() == "fir!");
  CHECK(kept.text() == "ir");
  CHECK(reinterpret_cast<uintptr_t>(buffer.data()) % 64 == 0);
}

TEST_CASE("wrapped memory is never written, and keeps its owner alive") {
  auto owner = std::make_shared<std::string>("theirs");
  Buffer buffer = Buffer::wrap(detail::as_bytes(*owner), owner);
  CHECK(owner.use_count() == 2);
  CHECK(!buffer.padded());
  must(buffer.resize(2));
  buffer.data()[0] = 'T';
  CHECK(*owner == "theirs");
  CHECK(owner.use_count() == 1);
}

TEST_CASE("a budget is charged in its scope, and repaid after it") {
  const auto budget = memory_limit(1 << 20);
  Buffer survivor;
  {
    const detail::BudgetScope scope(budget);
    const detail::BudgetScope inner(nullptr);
    survivor = must(Buffer::allocate(600'000));
    check_fails(Buffer::allocate(600'000), Errc::out_of_memory, "needs at least 1.1 MiB");
    CHECK(detail::memory_share(1 << 30, 4) == 1 << 18);
  }
  must(Buffer::allocate(2 << 20));
  CHECK(budget->used() >= 600'000);
  survivor = Buffer();
  CHECK(budget->used() == 0);
  CHECK(budget->peak() < 601'000);
}

TEST_CASE("an absurd size is an error") {
  check_fails(Buffer::allocate(UINT64_MAX), Errc::out_of_memory);
  check_fails(Buffer::allocate(UINT64_MAX / 2), Errc::out_of_memory);
}

}  // namespace buffer_test
