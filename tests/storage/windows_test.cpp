// What is special to Windows: its paths, and programs that share no files.

#ifdef _WIN32

#include <thread>

#include "cli/system/windows_api.hpp"
#include "lakekit/detail/platform/files/windows.hpp"
#include "support/scratch_folder.hpp"
#include "support/storage_contract.hpp"

namespace windows_test {

using namespace lakekit;
using namespace lakekit::detail;
using namespace testing;

std::string path_of(std::string_view url) {
  return must(open_storage(url)).path;
}

TEST_CASE("drives, shares and backslashes come to one spelling") {
  for (const char* url : {R"(C:\a b\t\)", "C:/a b/t", R"(\\?\C:\a b\t)", "file:///C:/a%20b/t", "file:/C%3A/a%20b/t",
                          "file://C:/a%20b/t", "file://localhost/C:/a%20b/t"}) {
    CHECK(path_of(url) == "C:/a b/t");
  }
  for (const char* url : {R"(\\host\share\t)", R"(\\?\UNC\host\share\t)", "file://host/share/t"}) {
    CHECK(path_of(url) == "//host/share/t");
  }
  CHECK(path_of("C:\\") == "C:/");
  CHECK(path_of("C:t") == "C:./t");
  CHECK(path_of(path_of("C:")) == "C:.");
  CHECK(absolute_uri("C:/a b") == "file:///C:/a%20b");
  CHECK(absolute_uri("//host/share/t") == "file://host/share/t");
}

TEST_CASE("no path leads above a drive or a share") {
  CHECK(parent_path("C:/a") == "C:/");
  CHECK(parent_path("C:/") == "C:/");
  CHECK(parent_path("//host/share/a") == "//host/share");
  CHECK(parent_path("//host/share") == "//host/share");
  CHECK(normalize_path("C:/a/../../b") == "C:/b");
  CHECK(normalize_path("//host/share/../b/") == "//host/share/b");
  CHECK(win32::to_utf8(win32::native_path("C:/a/../b./c")) == R"(\\?\C:\b.\c)");
  CHECK(win32::to_utf8(win32::native_path("//host/share/a")) == R"(\\?\UNC\host\share\a)");
}

TEST_CASE("a name that Windows forbids is missing, and cannot be made") {
  const ScratchFolder folder;
  const auto storage = local_storage();
  put_text(*storage, folder / "a", "x");
  for (const char* name : {"a:stream", "b::$INDEX_ALLOCATION/c", "*", "a?", "\xff"}) {
    CHECK(!must(storage->stat(folder / name)));
    check_fails(storage->open(folder / name), Errc::not_found, "cannot open");
    check_fails(storage->replace(folder / name, {}, Durability::none), Errc::io, "does not allow that name");
  }
  CHECK(listing(*storage, folder.path()) == "a");
}

TEST_CASE("a scanner that holds a file for a moment is waited for") {
  const ScratchFolder folder;
  const auto storage = local_storage();
  put_text(*storage, folder / "f", "x");
  win32::Opened held(
      CreateFileW(win32::native_path(folder / "f").c_str(), GENERIC_READ, 0, nullptr, OPEN_EXISTING, 0, nullptr));
  REQUIRE(held);
  std::thread scanner([&held] {
    Sleep(20);
    held = {};
  });
  must(storage->remove(folder / "f"));
  scanner.join();
  CHECK(listing(*storage, folder.path()).empty());
}

TEST_CASE("a read-only file is removed, as on POSIX") {
  const ScratchFolder folder;
  put_text(*local_storage(), folder / "f", "x");
  REQUIRE(SetFileAttributesW(win32::native_path(folder / "f").c_str(), FILE_ATTRIBUTE_READONLY));
  must(local_storage()->remove(folder / "f"));
  CHECK(!must(local_storage()->stat(folder / "f")));
}

}  // namespace windows_test

#endif
