#ifndef _WIN32
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include "lakekit/api/core/resources.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/storage/file_system/input_stream.hpp"
#include "support/pipe.hpp"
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
  must(must(local_storage()->own(folder / "f"))->truncate(10));
  Buffer part;
  check_fails(file->read(8192, 100, part), Errc::corrupt, "shrank");
}

TEST_CASE("offsets past 4 GiB are read") {
  const ScratchFolder folder;
  must(must(local_storage()->own(folder / "f"))->write_at(uint64_t{5} << 30, detail::as_bytes("end")));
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

TEST_CASE("a folder in place of a file is named as such") {
  const ScratchFolder folder;
  check_fails(local_storage()->open(folder.path()), Errc::io, "it is a folder");
  CHECK(!detail::is_local_stream(folder.path()));
}

TEST_CASE("a reader keeps its file when the name is replaced or removed") {
  const ScratchFolder folder;
  const auto storage = local_storage();
  put_text(*storage, folder / "f", "one");
  const auto first = must(storage->open(folder / "f"));
  put_text(*storage, folder / "f", "two");
  const auto second = must(storage->open(folder / "f"));
  must(storage->remove(folder / "f"));
  CHECK(listing(*storage, folder.path()).empty());
  must(storage->put_if_absent(folder / "f", detail::as_bytes("new"), Durability::full));
  Buffer part;
  must(first->read(0, 3, part));
  CHECK(part.text() == "one");
  must(second->read(0, 3, part));
  CHECK(part.text() == "two");
  CHECK(get_text(*storage, folder / "f") == "new");
}

TEST_CASE("a file has one owner at a time, and can be read meanwhile") {
  const ScratchFolder folder;
  const auto storage = local_storage();
  auto owner = must(storage->own(folder / "a/journal"));
  must(owner->write_at(0, detail::as_bytes("rows")));
  must(owner->sync());
  check_fails(storage->own(folder / "a/journal"), Errc::conflict, "in use");
  CHECK(get_text(*storage, folder / "a/journal") == "rows");
  owner.reset();
  CHECK(must(storage->own(folder / "a/journal")));
}

TEST_CASE("a path may be long, and in any script") {
  const ScratchFolder folder;
  const auto storage = local_storage();
  const std::string name = detail::concat(std::string(200, 'a'), "/日本語/", std::string(200, 'b'), "/😀");
  must(storage->put_if_absent(folder / name, detail::as_bytes("x"), Durability::full));
  CHECK(get_text(*storage, folder / name) == "x");
  CHECK(listing(*storage, folder.path(), {.recursive = true}) == name);
  CHECK(must(storage->canonical(folder / name)) == must(storage->canonical(folder.path())) + "/" + name);
  CHECK(must(storage->free_space(folder / name + "-missing")).value_or(1) > 0);
}

#if !defined(_WIN32) && !defined(__wasi__)
TEST_CASE("a pipe in place of a file is named as such") {
  const ScratchFolder folder;
  REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
  check_fails(local_storage()->open(folder / "pipe"), Errc::io, "not a regular file");
  CHECK(detail::is_local_stream(folder / "pipe"));
}
#endif

#ifndef _WIN32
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
#endif

#if defined(__linux__)
TEST_CASE("a file that is dated after 2038 is listed and opened") {
  const ScratchFolder folder;
  put_text(*local_storage(), folder / "f", "x");
  // Through another program, since a 32-bit one may have no call that can say the date.
  REQUIRE(std::system(detail::concat("touch -d @4102444800 '", folder / "f", "'").c_str()) == 0);
  CHECK(must(local_storage()->list(folder.path())).at(0).modified == Timestamp(4'102'444'800s));
  CHECK(must(local_storage()->open(folder / "f"))->size() == 1);
}
#endif

TEST_CASE("mapped files keep the contract, and only large ones are in memory") {
  const ScratchFolder folder;
  const auto storage = mapped_storage();
  check_storage_contract(*storage, folder / "contract");
  const std::string text = random_text(1, 1 << 19);
  put_text(*storage, folder / "large", text);
  put_text(*storage, folder / "small", "x");
  CHECK(must(storage->open(folder / "small"))->in_memory().empty());
  CHECK(must(local_storage()->open(folder / "large"))->in_memory().empty());
#if !defined(_WIN32) && !defined(__wasi__)
  CHECK((detail::as_text(must(storage->open(folder / "large"))->in_memory()) == text));
#endif
}

TEST_CASE("a name of the greatest length can be placed") {
  const ScratchFolder folder;
  put_text(*local_storage(), folder / std::string(255, 'n'), "x");
  CHECK(listing(*local_storage(), folder.path()) == std::string(255, 'n'));
}

#ifndef __wasi__
TEST_CASE("a stream waits for a pipe no longer than asked") {
  Pipe pipe;
  CHECK(detail::is_local_stream(pipe.path()));
  const auto stream = must(detail::open_local_stream(pipe.path()));
  CHECK(!must(stream->wait(2ms)));
  pipe.send("abc");
  CHECK(must(stream->wait(Duration::max())));
  uint8_t bytes[8];
  CHECK(must(stream->read(bytes)) == 3);
  pipe.finish();
  CHECK(must(stream->wait(1h)));
  CHECK(must(stream->read(bytes)) == 0);
}
#endif

TEST_CASE("a stream over a file ends with the file") {
  const auto stream = detail::stream_of(detail::file_of(must(Buffer::copy_of(detail::as_bytes("abcde"))), "f"));
  uint8_t bytes[3];
  CHECK(must(stream->read(bytes)) == 3);
  CHECK(must(stream->read(bytes)) == 2);
  CHECK(bytes[1] == 'e');
  CHECK(must(stream->read(bytes)) == 0);
}

}  // namespace local_test
