// A simulated week of one small commit every five seconds, with upkeep and a size cap. The files are real and the clock
// is not. Prints a line for each half day, and fails if size, memory or commit time have not levelled off.
// Usage: week FOLDER [DAYS [CAP]]

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <lakekit/lakekit.hpp>

namespace lk = lakekit;

struct Reading {
  lk::Timestamp at;
  std::string sensor;
  double celsius;
};
LAKEKIT_FIELDS(Reading, at, sensor, celsius)

namespace {

constexpr std::chrono::seconds commit_period(5);
constexpr long rows_per_commit = 50;
constexpr long commits_per_line = 12 * 3600 / commit_period.count();

/// The machine's file system under a clock that only `sleep` moves. It counts the bytes written.
class FastForward final : public lk::Storage {
 public:
  uint64_t bytes_written = 0;

  lk::Result<std::unique_ptr<lk::WritableFile>> create(std::string_view path, lk::Placement placement,
                                                       lk::Durability durability) override {
    LAKEKIT_TRY(auto file, disk_->create(path, placement, durability));
    return std::make_unique<Counted>(std::move(file), bytes_written);
  }
  lk::Timestamp now() override { return now_; }
  void sleep(lk::Duration duration) override { now_ += duration; }

  lk::Result<std::shared_ptr<lk::ReadableFile>> open(std::string_view path, std::optional<uint64_t> size) override {
    return disk_->open(path, size);
  }
  lk::Result<std::unique_ptr<lk::SpillFile>> create_spill(std::string_view folder) override {
    return disk_->create_spill(folder);
  }
  lk::Result<std::vector<lk::FileInfo>> list(std::string_view folder, const lk::ListOptions& options) override {
    return disk_->list(folder, options);
  }
  lk::Result<std::optional<lk::FileInfo>> stat(std::string_view path) override { return disk_->stat(path); }
  lk::Status remove(std::string_view path) override { return disk_->remove(path); }
  lk::Status rename(std::string_view from, std::string_view to) override { return disk_->rename(from, to); }
  lk::Status sync_folder(std::string_view folder) override { return disk_->sync_folder(folder); }

 private:
  struct Counted final : lk::WritableFile {
    Counted(std::unique_ptr<lk::WritableFile> real, uint64_t& counter) : file(std::move(real)), total(counter) {}
    lk::Status append(lk::Bytes bytes) override {
      total += bytes.size();
      return file->append(bytes);
    }
    lk::Status close() override { return file->close(); }

    std::unique_ptr<lk::WritableFile> file;
    uint64_t& total;
  };

  std::shared_ptr<lk::Storage> disk_ = lk::local_storage();
  lk::Timestamp now_ = disk_->now();
};

struct Line {
  double folder_mib = 0;
  double peak_mib = 0;
  double cpu_micros = 0;  // for a commit, its share of upkeep included
};

rusage usage_so_far() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  return usage;
}

double cpu_micros() {
  const rusage usage = usage_so_far();
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e6 +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

class Week {
 public:
  explicit Week(lk::Table table, FastForward& storage) : table_(std::move(table)), storage_(storage) {}

  lk::Result<Line> half_day() {
    const double start = cpu_micros();
    for (long commit = 0; commit < commits_per_line; ++commit) LAKEKIT_CHECK(append());
    Line line = {.cpu_micros = (cpu_micros() - start) / commits_per_line};
    LAKEKIT_TRY(const auto files, storage_.list(table_.path(), {.recursive = true}));
    for (const lk::FileInfo& file : files) line.folder_mib += static_cast<double>(file.size) / (1 << 20);
    line.peak_mib = static_cast<double>(usage_so_far().ru_maxrss) / 1024;
    return line;
  }

  /// Counts a row as its time, its sensor's name and its value.
  double written_per_byte() const {
    return static_cast<double>(storage_.bytes_written) / static_cast<double>(data_bytes_);
  }
  double written_per_commit() const {
    return static_cast<double>(storage_.bytes_written) / static_cast<double>(commits_);
  }

 private:
  lk::Status append() {
    std::vector<Reading> rows;
    for (long row = 0; row < rows_per_commit; ++row) {
      storage_.sleep(lk::Duration(commit_period) / rows_per_commit);
      noise_ = noise_ * 6364136223846793005 + 1;
      hundredths_ += static_cast<long>((noise_ >> 33) % 21) - 10;
      rows.push_back({storage_.now(), row % 3 ? "roof" : "cellar", static_cast<double>(hundredths_) / 100});
      data_bytes_ += 16 + rows.back().sensor.size();
    }
    ++commits_;
    LAKEKIT_CHECK(table_.append(rows));
    return {};
  }

  lk::Table table_;
  FastForward& storage_;
  uint64_t noise_ = 1;
  long hundredths_ = 2000;
  uint64_t data_bytes_ = 0;
  uint64_t commits_ = 0;
};

/// True if the last third of `lines` stays within `factor` of the middle third.
bool levels_off(const std::vector<Line>& lines, double Line::*measure, double factor) {
  double middle = 0;
  double last = 0;
  for (size_t i = lines.size() / 3; i < lines.size(); ++i) {
    double& most = i < lines.size() * 2 / 3 ? middle : last;
    most = std::max(most, lines[i].*measure);
  }
  return last <= middle * factor;
}

lk::Result<bool> run(const char* folder, long days, const char* cap) {
  const auto storage = std::make_shared<FastForward>();
  const lk::Properties policy = {{"lakekit.upkeep.maxSize", cap}, {"lakekit.upkeep.whenFull", "drop"}};
  LAKEKIT_TRY(auto table, lk::Table::create(folder, lk::schema_of<Reading>(), {.properties = policy},
                                            {.storage = storage, .durability = lk::Durability::none}));
  Week week(table, *storage);
  std::vector<Line> lines;
  std::puts("day  folder MiB  peak MiB  CPU us/commit  rows kept");
  for (long half = 1; half <= days * 2; ++half) {
    LAKEKIT_TRY(const Line line, week.half_day());
    LAKEKIT_TRY(const lk::Snapshot snapshot, table.snapshot());
    LAKEKIT_TRY(const uint64_t rows, snapshot.count());
    std::printf("%3.1f  %10.2f  %8.1f  %13.0f  %9ld\n", static_cast<double>(half) / 2, line.folder_mib, line.peak_mib,
                line.cpu_micros, static_cast<long>(rows));
    std::fflush(stdout);
    lines.push_back(line);
  }
  std::printf("bytes written: %.0f a commit, %.2f a byte of data\n", week.written_per_commit(),
              week.written_per_byte());
  return levels_off(lines, &Line::folder_mib, 1.2) && levels_off(lines, &Line::peak_mib, 1.2) &&
         levels_off(lines, &Line::cpu_micros, 2);
}

}  // namespace

int main(int argc, char** argv) {
  const long days = argc > 2 ? std::atol(argv[2]) : 7;
  if (argc < 2 || argc > 4 || days < 2) {
    std::fputs("usage: week FOLDER [DAYS [CAP]], with at least 2 days\n", stderr);
    return 2;
  }
  const auto level = run(argv[1], days, argc > 3 ? argv[3] : "4MiB");
  if (!level) std::fprintf(stderr, "%s\n", level.error().message().c_str());
  if (level) std::puts(*level ? "size, memory and time level off" : "something is still growing");
  return level && *level ? 0 : 1;
}
