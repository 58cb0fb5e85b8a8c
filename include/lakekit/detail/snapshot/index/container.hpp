// The files in `_lakekit/`: checked sections, after a header that ties them to the log.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/snapshot/codes/wire.hpp"

namespace lakekit::detail::index {

inline constexpr std::string_view folder_name = "_lakekit";
inline constexpr uint8_t format_version = 1;

struct FileKind {
  std::string_view magic;
  std::string_view suffix;
};
inline constexpr FileKind statistics_index = {"LKIX", ".index"};
inline constexpr FileKind history_pack = {"LKHP", ".history"};

std::string file_path(const delta::TableLocation& table, const FileKind& kind, Version version);
/// The versions in the names of the files of that kind, ascending.
Result<std::vector<Version>> list_files(const delta::TableLocation& table, const FileKind& kind);

/// What a file was made from.
struct Anchor {
  Version version = 0;
  uint64_t commit = 0;  ///< The fingerprint of that version's commit.
  uint64_t origin = 0;  ///< That of the first commit; 0 if it was gone.
};

/// `Errc::not_found` if the log has no commit of that version.
Result<Anchor> anchor_at(const delta::TableLocation& table, Version version);
bool still_holds(const delta::TableLocation& table, const Anchor& anchor);

/// The file appears whole at `close`, or not at all.
class ContainerWriter {
 public:
  Status open(const delta::TableLocation& table, const FileKind& kind, Version name, const Anchor& anchor,
              Durability durability);
  /// `section` is not empty.
  Status add(std::string_view section);
  /// Returns the size of the file.
  Result<uint64_t> close();

 private:
  std::unique_ptr<WritableFile> file_;
  uint64_t hash_ = 0;
  uint64_t size_ = 0;
};

struct Container {
  Anchor anchor = {};
  std::vector<Buffer> sections = {};  ///< Those after the anchor; at least one.
  uint64_t size = 0;
};

/// Checks every byte.
Result<Container> parse_container(const Buffer& file, const FileKind& kind);
/// Null if the file is missing, damaged, of another format version, or no longer anchored.
std::optional<Container> read_container(const delta::TableLocation& table, const FileKind& kind, Version name);

}  // namespace lakekit::detail::index
