#include "lakekit/detail/snapshot/files/deletion_vector.hpp"

#include "snapshot/made_log.hpp"

namespace deletion_vector_test {

using namespace testing;

TEST_CASE("the protocol's examples of deletion vectors read as it says") {
  const TableLocation table{FaultStorage().storage(), "/t"};
  CHECK(must(deletion_vector_path(table, {'u', "ab^-aqEH.-t@S}K{vb[*k^"})) ==
        "/t/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin");
  CHECK(must(deletion_vector_path(table, {'p', "file:///else%20where/v.bin"})) == "/else where/v.bin");
  const DeletionVector inlined{'i', "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", std::nullopt, 40, 6};
  CHECK(must(read_deletion_vector(table, inlined)).values() == std::vector<uint64_t>{3, 4, 7, 11, 18, 29});
  check_fails(deletion_vector_path(table, {'u', "short"}), Errc::corrupt);
  check_fails(read_deletion_vector(table, {'i', "~~~~~"}), Errc::corrupt, "Z85");
}

TEST_CASE("one file holds several deletion vectors, and any flipped bit in one is noticed") {
  FaultStorage disk;
  const TableLocation table{disk.storage(), "/t"};
  DeletionVectorWriter writer;
  RoaringBitmap rows;
  rows.add(5);
  const DeletionVector first = must(writer.add(rows));
  rows.add(uint64_t{1} << 33);
  DeletionVector second = must(writer.add(rows));
  const std::string path = table.file(writer.name());
  must(table.storage->replace(path, writer.content(), Durability::none));
  CHECK(must(read_deletion_vector(table, first)).values() == std::vector<uint64_t>{5});
  CHECK(must(read_deletion_vector(table, second)).values() == rows.values());

  for (uint64_t bit = static_cast<uint64_t>(*second.offset) * 8; bit < writer.content().size() * 8; ++bit) {
    must(disk.flip_bit(path, bit));
    check_fails(read_deletion_vector(table, second), Errc::corrupt, writer.name());
    must(disk.flip_bit(path, bit));
  }
  second.cardinality = 3;
  check_fails(read_deletion_vector(table, second), Errc::corrupt, "the log says 3");
  second.size_in_bytes = INT32_MAX;
  check_fails(read_deletion_vector(table, second), Errc::corrupt);
}

}  // namespace deletion_vector_test
