// Deletion vectors, stored and inline: no input may crash the reader, and what it accepts must survive a round trip.

#include <cstdlib>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/snapshot/files/deletion_vector.hpp"

namespace {

using namespace lakekit;
using namespace lakekit::detail;

void require(bool condition) {
  if (!condition) std::abort();
}

void exercise(const RoaringBitmap& rows) {
  std::string stored;
  rows.serialize(stored);
  Result<RoaringBitmap> again = RoaringBitmap::parse(as_bytes(stored));
  require(again && again->cardinality() == rows.cardinality());
  if (rows.empty()) return;
  require(again->maximum() == rows.maximum() && rows.contains(rows.maximum()));
  uint8_t window[128] = {};
  const uint64_t start = rows.maximum() - std::min<uint64_t>(rows.maximum(), 1000);
  rows.mark_range(start, 1024, window, true);
  require(count_bits(window, 1024) == rows.count_range(start, 1024));
  again->remove_all(rows);
  require(again->empty());
}

/// Framed with a true size and CRC, so that the fuzzer gets past them.
std::string framed(Bytes bitmap) {
  std::string file(bitmap.size() + 9, '\1');
  store(&file[1], __builtin_bswap32(static_cast<uint32_t>(bitmap.size())));
  std::copy(bitmap.begin(), bitmap.end(), file.begin() + 5);
  store(&file[file.size() - 4], __builtin_bswap32(crc32(bitmap)));
  return file;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes input(data, size);
  if (const Result<RoaringBitmap> rows = RoaringBitmap::parse(input)) exercise(*rows);
  RoaringBitmap bucket;
  if (Bytes rest = input; bucket.parse_bucket(rest, 7)) exercise(bucket);
  if (size < 2) return 0;

  const delta::TableLocation table{memory_storage(), "/t"};
  const Bytes body = input.subspan(2);
  const std::string text(as_text(body));
  const auto length = static_cast<int32_t>(body.size());
  require(!!table.storage->replace("/t/framed", as_bytes(framed(body)), Durability::none));
  require(!!table.storage->replace("/t/raw", body, Durability::none));
  const delta::DeletionVector vectors[] = {{'i', text, std::nullopt, length, data[0]},
                                           {'u', text, 1, length, data[0]},
                                           {'p', text, 1, length, data[0]},
                                           {'p', "/t/framed", 1, length, data[0]},
                                           {'p', "/t/raw", data[0] - 8, data[1] - 8, 1}};
  for (const delta::DeletionVector& vector : vectors) {
    if (const Result<RoaringBitmap> rows = snapshot::read_deletion_vector(table, vector)) exercise(*rows);
  }
  return 0;
}
