// What every storage must do. Each check gets an unused folder.
#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace testing {

inline void put_text(lakekit::Storage& storage, const std::string& path, std::string_view text) {
  must(storage.replace(path, lakekit::detail::as_bytes(text), lakekit::Durability::none));
}

inline std::string get_text(lakekit::Storage& storage, const std::string& path) {
  return std::string(must(storage.read(path)).text());
}

inline std::string random_text(uint64_t seed, size_t size) {
  Random random(seed);
  std::string text(size + 8, '\0');
  for (size_t i = 0; i < size; i += 8) {
    const uint64_t word = random.bits();
    std::memcpy(&text[i], &word, 8);
  }
  text.resize(size);
  return text;
}

/// The names in a folder, joined by spaces, with a slash after each folder.
inline std::string listing(lakekit::Storage& storage, const std::string& folder,
                           const lakekit::ListOptions& options = {}) {
  std::string names;
  for (const auto& entry : must(storage.list(folder, options))) {
    names += (names.empty() ? "" : " ") + entry.name + (entry.is_folder ? "/" : "");
  }
  return names;
}

namespace contract {

using namespace lakekit;
using detail::as_bytes;

inline void reads_ranges(Storage& storage, const std::string& folder) {
  const std::string content = random_text(1, 100'000), path = folder + "/file";
  auto writer = must(storage.create(path, Placement::unique, Durability::full));
  for (size_t at = 0, step = 1; at < content.size(); at += step, step *= 3) {
    must(writer->append(as_bytes(std::string_view(content).substr(at, step))));
  }
  must(writer->close());
  const auto file = must(storage.open(path));
  CHECK(file->size() == content.size());
  Buffer part;
  must(file->read(99'000, 1000, part));
  CHECK(part.text() == content.substr(99'000));
  must(file->read(7, 50'000, part));
  CHECK(part.text() == content.substr(7, 50'000));
  must(file->read(100'000, 0, part));
  check_fails(file->read(99'999, 2, part), Errc::corrupt, path);
  check_fails(file->read(2, UINT64_MAX, part), Errc::corrupt, "past the end");
  check_fails(storage.open(folder + "/missing"), Errc::not_found, "missing");
  check_fails(storage.read(folder + "/missing"), Errc::not_found, "missing");
  put_text(storage, folder + "/empty", "");
  CHECK(get_text(storage, folder + "/empty").empty());
  CHECK(must(storage.open(folder + "/empty"))->size() == 0);
}

inline void places_files_whole(Storage& storage, const std::string& folder) {
  const std::string path = folder + "/log/0.json";
  auto slow = must(storage.create(path, Placement::if_absent, Durability::full));
  must(slow->append(as_bytes("slow")));
  CHECK(!must(storage.stat(path)));
  must(storage.put_if_absent(path, as_bytes("first"), Durability::full));
  check_fails(slow->close(), Errc::already_exists, path);
  slow.reset();
  CHECK(get_text(storage, path) == "first");
  put_text(storage, path, "second");
  CHECK(get_text(storage, path) == "second");
  for (const Placement placement : {Placement::unique, Placement::if_absent, Placement::replace}) {
    must(must(storage.create(folder + "/log/abandoned", placement, Durability::none))->append(as_bytes("x")));
  }
  CHECK(listing(storage, folder + "/log") == "0.json");
}

#if LAKEKIT_WITH_THREADS
inline void has_one_winner(Storage& storage, const std::string& folder) {
  constexpr int rounds = 20;
  std::atomic<int> wins = 0, losses = 0;
  std::vector<std::thread> rivals;
  for (int rival = 0; rival < 4; ++rival) {
    rivals.emplace_back([&, rival] {
      for (int round = 0; round < rounds; ++round) {
        const std::string path = detail::concat(folder, '/', round), mine = detail::concat("rival ", rival);
        const Status status = storage.put_if_absent(path, as_bytes(mine), Durability::none);
        wins += status && get_text(storage, path) == mine;
        losses += !status && status.error().code() == Errc::already_exists;
      }
    });
  }
  for (auto& rival : rivals) rival.join();
  CHECK(wins == rounds);
  CHECK(losses == 3 * rounds);
}
#endif

inline void lists_in_order(Storage& storage, const std::string& folder) {
  for (const char* name : {"b", "a/2", "a/1", "a.x", "c/d/e"}) put_text(storage, folder + "/" + name, name);
  put_text(storage, folder + "-sibling/f", "");
  CHECK(listing(storage, folder) == "a/ a.x b c/");
  CHECK(listing(storage, folder, {.details = false}) == "a/ a.x b c/");
  CHECK(listing(storage, folder, {.after = "a"}) == "a.x b c/");
  CHECK(listing(storage, folder, {.after = "a.x"}) == "b c/");
  CHECK(listing(storage, folder, {.before = "a.x"}) == "a/");
  CHECK(listing(storage, folder, {.after = "a", .before = "c"}) == "a.x b");
  CHECK(listing(storage, folder, {.before = "a/2", .recursive = true}) == "a.x a/1");
  CHECK(listing(storage, folder, {.recursive = true}) == "a.x a/1 a/2 b c/d/e");
  CHECK(listing(storage, folder, {.after = "a/1", .recursive = true}) == "a/2 b c/d/e");
  CHECK(listing(storage, folder + "/missing").empty());
  const FileInfo last = must(storage.list(folder, {.recursive = true})).back();
  CHECK(last.size == 5);
  CHECK(std::chrono::abs(last.modified - storage.now()) < std::chrono::minutes(5));
  CHECK(must(storage.stat(folder + "/c/d"))->is_folder);
  CHECK(must(storage.stat(folder + "/a.x"))->size == 3);
  CHECK(!must(storage.stat(folder + "/a.")));
}

inline void moves_and_removes_odd_names(Storage& storage, const std::string& folder) {
  const std::string odd = detail::on_windows ? "p=a%2Fb %25+&é'#;" : "p=a%2Fb %25+&<é>'\"?#;";
  put_text(storage, folder + "/" + odd + "/" + odd, "odd");
  CHECK(listing(storage, folder, {.recursive = true}) == odd + "/" + odd);
  CHECK(listing(storage, folder + "/" + odd) == odd);
  must(storage.rename(folder + "/" + odd + "/" + odd, folder + "/new/" + odd));
  CHECK(get_text(storage, folder + "/new/" + odd) == "odd");
  must(storage.remove(folder + "/new/" + odd));
  must(storage.remove(folder + "/new/" + odd));
  CHECK(listing(storage, folder, {.recursive = true}).empty());
}

inline void spills_without_a_name(Storage& storage, const std::string& folder) {
  const auto spill = must(storage.create_spill(folder));
  must(spill->append(as_bytes("one")));
  must(spill->append(as_bytes("two")));
  Buffer part;
  must(spill->read(2, 3, part));
  CHECK(part.text() == "etw");
  CHECK(listing(storage, folder).empty());
}

}  // namespace contract

inline void check_storage_contract(lakekit::Storage& storage, const std::string& folder) {
  contract::reads_ranges(storage, folder + "/ranges");
  contract::places_files_whole(storage, folder + "/placing");
#if LAKEKIT_WITH_THREADS
  contract::has_one_winner(storage, folder + "/race");
#endif
  contract::lists_in_order(storage, folder + "/listing");
  contract::moves_and_removes_odd_names(storage, folder + "/names");
  contract::spills_without_a_name(storage, folder + "/spill");
}

}  // namespace testing
