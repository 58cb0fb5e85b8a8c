// Listing a table's folder a part at a time.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/ops/upkeep/folder.hpp"
#include "lakekit/detail/storage/path.hpp"

namespace lakekit::detail::upkeep {

class FolderPages {
 public:
  FolderPages(const delta::TableLocation& table, Version newest, uint64_t expected_files, const PageVisitor& visit)
      : table_(table), newest_(newest), expected_files_(expected_files), visit_(visit) {}

  Status run() {
    LAKEKIT_TRY(oldest_, delta::commit_after_gap(table_, -1, newest_));
    return list_flat("", std::max(expected_files_, commits()));
  }

 private:
  static constexpr std::string_view log = "_delta_log";

  uint64_t commits() const { return static_cast<uint64_t>(newest_ - oldest_); }

  /// A name that no file has, `page` parts in `pages` of the way through the names of commits or of our data files.
  std::string boundary(std::string_view folder, uint64_t page, uint64_t pages) const {
    if (page == 0 || page == pages) return "";
    if (folder == log) return delta::log_name(oldest_ + static_cast<Version>(commits() / pages * page), " ");
    const auto digits = static_cast<uint8_t>(256 * page / pages);
    return concat("part-00000-", to_hex({&digits, 1}), ' ');
  }

  /// Each page reads all the names, but keeps and examines only its own.
  Status list_flat(std::string_view folder, uint64_t files) {
    constexpr size_t bytes_per_file = 160;
    const uint64_t pages = std::min<uint64_t>(files / (memory_share(512 << 10, 8) / bytes_per_file + 1) + 1, 64);
    for (uint64_t page = 0; page < pages; ++page) {
      const ListOptions range = {.after = boundary(folder, page, pages), .before = boundary(folder, page + 1, pages)};
      LAKEKIT_TRY(std::vector<FileInfo> entries, table_.storage->list(table_.file(folder), range));
      std::vector<FileInfo> own;
      for (FileInfo& entry : entries) {
        if (!is_wanted(range, entry.name)) continue;
        entry.name = join_path(folder, entry.name);
        if (entry.is_folder) {
          LAKEKIT_CHECK(entry.name == log ? list_flat(log, commits()) : list_subfolder(entry.name));
        } else {
          own.push_back(std::move(entry));
        }
      }
      LAKEKIT_CHECK(visit_(own));
    }
    return {};
  }

  Status list_subfolder(const std::string& folder) {
    LAKEKIT_TRY(const std::string root, table_.storage->canonical(table_.path));
    LAKEKIT_TRY(const std::string real, table_.storage->canonical(table_.file(folder)));
    if (real != join_path(root, folder)) return {};  // a link
    LAKEKIT_TRY(std::vector<FileInfo> files, table_.storage->list(table_.file(folder), {.recursive = true}));
    for (FileInfo& file : files) file.name = join_path(folder, file.name);
    return visit_(files);
  }

  const delta::TableLocation& table_;
  Version oldest_ = 0;
  Version newest_;
  uint64_t expected_files_;
  const PageVisitor& visit_;
};

LAKEKIT_INLINE Status list_in_pages(const delta::TableLocation& table, Version newest, uint64_t expected_files,
                                    const PageVisitor& visit) {
  if (url_scheme(table.path).empty()) return FolderPages(table, newest, expected_files, visit).run();
  // An object store would take a request for each folder.
  LAKEKIT_TRY(const std::vector<FileInfo> files, table.storage->list(table.path, {.recursive = true}));
  return visit(files);
}

}  // namespace lakekit::detail::upkeep
