#include <cstdlib>
#include <new>

#include "delta/append/logging.hpp"
#include "support/scratch_folder.hpp"

namespace allocation_test {
thread_local uint64_t allocations = 0;
}

// A `Buffer` does not come from here; the memory budget shows those.
void* operator new(size_t size) {
  ++allocation_test::allocations;
  return std::malloc(size + (size == 0));
}
void* operator new(size_t size, const std::nothrow_t&) noexcept {
  return operator new(size);
}
void operator delete(void* memory) noexcept {
  std::free(memory);
}
void operator delete(void* memory, size_t) noexcept {
  std::free(memory);
}

namespace allocation_test {

using namespace logging;

struct Sample {
  int64_t id;
  std::optional<std::string> note;
  std::vector<float> values;
};
LAKEKIT_FIELDS(Sample, id, note, values)

TEST_CASE("an append allocates nothing once the buffers have grown") {
  const ScratchFolder folder;
  const auto budget = memory_limit(64 << 20);
  Appender log = must(Appender::open(
      folder.path() + "/t", schema_of<Sample>(), {},
      {.durability = Durability::none, .flush_after = Duration::max(), .resources = {.memory = budget}}));
  std::vector<Sample> rows(100, {1, std::string(40, 'n'), {1, 2, 3}});
  rows[7].note.reset();
  std::optional<TxnId> txn = TxnId{"a name that is too long to be kept inside its string", 0};
  for (int warm = 0; warm < 2; ++warm, ++txn->number) must(log.append(rows, txn));

  // With no room left in the budget, a new buffer would be refused.
  must(budget->charge(budget->limit() - budget->used()));
  const uint64_t before = allocations;
  for (; txn->number < 40; ++txn->number) must(log.append(rows, txn));
  must(log.append(rows[0]));
  const uint64_t made = allocations - before;
  CHECK(made == 0);
  CHECK(before > 0);
}

}  // namespace allocation_test
