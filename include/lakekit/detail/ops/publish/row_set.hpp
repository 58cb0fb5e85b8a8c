// Chosen rows of some files, and finding the rows that two such sets share.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/delta/log/location.hpp"
#include "lakekit/detail/parquet/read/scan/file_scan.hpp"

namespace lakekit::detail::publishing {

/// Holds a bit for each row, and reads the files again whenever it is asked for the rows.
struct RowSet {
  struct Part {
    ScanFile file = {};
    std::vector<bool> chosen = {};  ///< For each row that a scan of the file gives. Empty: all are.
    uint64_t rows = 0;              ///< How many are chosen; known once they have been read.
  };

  FileScan scan = {};  ///< Without its `next_file`.
  Resources resources = {};
  const std::atomic<bool>* stop = nullptr;  ///< Once true, reading fails.
  std::vector<Part> parts = {};

  /// Gives `take` these columns of the rows, in their types.
  Status read(const Schema& columns, const TakeBatch& take);
  /// The rows whose mark is `wanted`, without the parts that have none. There is a mark for each row that was read.
  RowSet where(const std::vector<bool>& marks, bool wanted) const;
};

/// For each row of two sets, whether the other set has a twin of it.
struct Twins {
  std::vector<bool> left = {};
  std::vector<bool> right = {};
};

struct TwinSearch {
  delta::TableLocation spill = {};
  /// If false, a row is the twin of at most one other.
  bool shared = false;
  /// Gets each right row that has a twin, with the first left row that equals it.
  std::function<void(uint64_t left, uint64_t right)> on_pair = nullptr;
};

/// Twins are the same in `columns`, bit for bit. What does not fit in memory is spilled.
Result<Twins> find_twins(RowSet& left, RowSet& right, const Schema& columns, const TwinSearch& search);

}  // namespace lakekit::detail::publishing
