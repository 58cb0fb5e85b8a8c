#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"
#include "support/scratch_folder.hpp"
#include "support/storage_contract.hpp"

namespace local_test {

using namespace lakekit;
using namespace testing;
using namespace std::chrono_literals;

TEST_CASE("the local and the in-memory storage keep the contract") {
  const ScratchFolder folder;
  check_storage_contract(*local_storage(), folder.path());
  check_storage_contract(*memory_storage(), "folder");
}

TEST_CASE("a file that shrinks under a reader is an error, not a crash") {
  const ScratchFolder folder;
  put_text(*local_storage(), folder / "f", random_text(1, 1 << 16));
  const auto file = must(local_storage()->open(folder / "f"));
  REQUIRE(::truncate((folder / "f").c_str(), 10) == 0);
  Buffer part;
  check_fails(file->read(8192, 100, part), Errc::corrupt, "shrank");
}

TEST_CASE("offsets past 4 GiB are read") {
  const ScratchFolder folder;
  const std::string command = "truncate -s 5G '" + folder / "f" + "' && printf end >> '" + folder / "f" + "'";
  REQUIRE(std::system(command.c_str()) == 0);
  const auto file = must(local_storage()->open(folder / "f"));
  Buffer part;
  must(file->read(uint64_t{5} << 30, 3, part));
  CHECK(part.text() == "end");
  CHECK(must(local_storage()->list(folder.path()))[0].size == (uint64_t{5} << 30) + 3);
}

TEST_CASE("reading a whole file respects the memory limit") {
  const auto storage = memory_storage();
  put_text(*storage, "big", random_text(1, 1 << 20));
  const detail::BudgetScope scope(memory_limit(1 << 16));
  check_fails(storage->read("big"), Errc::out_of_memory, "big");
}

TEST_CASE("a folder or a pipe in place of a file is named as such") {
  const ScratchFolder folder;
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  check_fails(local_storage()->open(folder.path()), Errc::io, "it is a folder");
  check_fails(local_storage()->open(folder / "pipe"), Errc::io, "not a regular file");
  CHECK(detail::is_local_stream(folder / "pipe"));
  CHECK(!detail::is_local_stream(folder.path()));
}

TEST_CASE("a recursive listing does not follow links to folders, and canonical paths do") {
  const ScratchFolder folder;
  const auto storage = local_storage();
  put_text(*storage, folder / "real/file", "x");
  REQUIRE(::symlink("..", (folder / "real/loop").c_str()) == 0);
  REQUIRE(::symlink("nowhere", (folder / "real/dangling").c_str()) == 0);
  CHECK(listing(*storage, folder.path(), {.recursive = true}) == "real/file");
  CHECK(must(storage->canonical(folder / "real/loop/new/x")) == must(storage->canonical(folder.path())) + "/new/x");
  must(storage->remove(folder / "real/dangling"));
}

TEST_CASE("a name of the greatest length can be placed") {
  const ScratchFolder folder;
  put_text(*local_storage(), folder / std::string(255, 'n'), "x");
  CHECK(listing(*local_storage(), folder.path()) == std::string(255, 'n'));
}

TEST_CASE("a stream waits for a pipe no longer than asked") {
  const ScratchFolder folder;
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const int feed = ::open((folder / "pipe").c_str(), O_RDWR);
  const auto stream = must(detail::open_local_stream(folder / "pipe"));
  CHECK(!must(stream->wait(2ms)));
  REQUIRE(::write(feed, "abc", 3) == 3);
  CHECK(must(stream->wait(Duration::max())));
  uint8_t bytes[8];
  CHECK(must(stream->read(bytes)) == 3);
  ::close(feed);
  CHECK(must(stream->wait(1h)));
  CHECK(must(stream->read(bytes)) == 0);
}

TEST_CASE("a stream over a file ends with the file") {
  const auto stream = detail::stream_of(detail::file_of(must(Buffer::copy_of(detail::as_bytes("abcde"))), "f"));
  uint8_t bytes[3];
  CHECK(must(stream->read(bytes)) == 3);
  CHECK(must(stream->read(bytes)) == 2);
  CHECK(bytes[1] == 'e');
  CHECK(must(stream->read(bytes)) == 0);
}

}  // namespace local_test
