// Writing data files whose row groups are copied, encoded anew, or some of each.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "lakekit/detail/delta/files/file_maker.hpp"
#include "lakekit/detail/write/splice/source_file.hpp"

namespace lakekit::detail::writing {

/// Gives `take` the new rows of a source's row groups from `first` to before `end`. They need only have `columns`.
using ReadGroups =
    std::function<Status(size_t first, size_t end, std::span<const size_t> columns, const TakeRows& take)>;

/// What becomes of a source's rows. Columns are positions in the table.
struct Rewriting {
  ReadGroups read = nullptr;  ///< Null: they stay as they are.
  /// The columns that get new values in a row group, ascending. It is not asked about one that loses rows.
  std::function<Result<std::vector<size_t>>(size_t group)> changed_columns = nullptr;
  bool merges_small_groups = false;  ///< They are decoded, and join their neighbours.
};

/// Makes the files of one partition, in the order of the calls. After a failure it can only be destroyed.
class Splicer {
 public:
  Splicer(delta::FileMaker& maker, delta::StringMap partition) : maker_(maker), partition_(std::move(partition)) {}

  /// Adds rows in the table's schema.
  Status write(const Batch& rows);
  /// Adds the rows of `source` that are not gone, copying each chunk that is unchanged and can be copied.
  Status add(const SourceFile& source, const Rewriting& rewriting);
  /// True if a row group of this size is too small to be worth keeping.
  bool is_small(uint64_t rows, uint64_t bytes) const;
  /// Ends the last file. The files are the maker's.
  Status close();

 private:
  /// A column of the new files.
  struct Place {
    size_t first_element = 0;
    size_t first_leaf = 0;
  };
  /// What the spliced row groups of the open file hold of one leaf.
  struct Tally {
    pq_write::Bounds bounds = {};
    bool bounded = true;
  };
  /// For each column of the new files, its first leaf in a source; none if it is to be encoded.
  using Matches = std::vector<std::optional<size_t>>;

  Status lay_out();
  Matches match_columns(const pq_read::File& file) const;
  Result<Matches> choose_copies(const SourceFile& source, size_t group, Matches matches, const Rewriting& rewriting);
  Result<bool> encode(size_t group, uint64_t rows, const Matches& copies, const ReadGroups& read,
                      pq_write::LooseGroup& encoded);
  Status splice(const SourceFile& source, size_t group, const Matches& copies, pq_write::LooseGroup& encoded);
  Status start_file();
  Status close_if_full();

  delta::FileMaker& maker_;
  const delta::StringMap partition_;
  pq_write::FileLayout layout_;
  std::vector<Place> places_;  // and one for the end
  delta::OpenFile open_;
  std::vector<Tally> tallies_;
  uint64_t spliced_rows_ = 0;
  uint64_t spliced_bytes_ = 0;
};

}  // namespace lakekit::detail::writing
