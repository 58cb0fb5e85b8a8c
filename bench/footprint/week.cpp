// A simulated week of the logger, with upkeep, a size cap, and sync over a link that is down for six hours each day.
// The files are real and the clock is not. Nothing is synced, or it would take hours. Prints a line for each half day,
// and fails if size, memory or the time of an append have not levelled off.
// Usage: week FOLDER [DAYS]

#include <cstdlib>

#include "gateway.hpp"

namespace {

using namespace bench;

struct Line {
  double folder_mb = 0;
  double peak_mib = 0;
  double append_micros = 0;  // the 99th percentile of a typical hour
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

lk::Result<Line> half_day(Gateway& gateway, FastForward& link, bool has_outage) {
  std::vector<double> hours;
  std::vector<float> times;
  Line line;
  for (int hour = 0; hour < 12; ++hour) {
    link.reachable = !has_outage || hour >= 6;
    times.clear();
    LAKEKIT_CHECK(gateway.log(60, times));
    hours.push_back(1000 * percentile_99(times));
    LAKEKIT_TRY(const DiskUse use, disk_use(gateway.path));
    line.folder_mb = std::max(line.folder_mb, use.megabytes);
  }
  std::sort(hours.begin(), hours.end());
  line.append_micros = hours[hours.size() / 2];
  line.peak_mib = static_cast<double>(proc_number("/proc/self/status", "VmHWM:")) / 1024;
  return line;
}

lk::Result<bool> run(const std::string& folder, long days) {
  Gateway gateway(folder, false);
  const auto link = std::make_shared<FastForward>(gateway.clock, false);
  gateway.lake = link;
  LAKEKIT_CHECK(gateway.open({.max_size = 200'000'000, .drop_when_full = true}));
  std::vector<Line> lines;
  std::puts("day  folder MB  peak MiB  append us  files");
  for (long half = 1; half <= days * 2; ++half) {
    LAKEKIT_TRY(const Line line, half_day(gateway, *link, half % 2 == 1));
    LAKEKIT_TRY(const DiskUse use, disk_use(gateway.path));
    std::printf("%3.1f  %9.1f  %8.1f  %9.1f  %5zu\n", static_cast<double>(half) / 2, line.folder_mb, line.peak_mib,
                line.append_micros, use.files);
    std::fflush(stdout);
    lines.push_back(line);
  }
  LAKEKIT_TRY(const lk::Table lake, lk::Table::open(gateway.lake_path));
  LAKEKIT_TRY(const lk::Snapshot shipped, lake.snapshot());
  LAKEKIT_TRY(const uint64_t rows, shipped.count());
  LAKEKIT_TRY(const lk::DatasetTotals totals, shipped.totals());
  std::printf("the lake has %" PRIu64 " rows in %" PRIu64 " files\n", rows, totals.files);
  const auto due = static_cast<uint64_t>((days * 24 * 60 - 6) * appends_a_minute * 100);  // the rest is on its way
  return !gateway.failed && rows >= due && levels_off(lines, &Line::folder_mb, 1.2) &&
         levels_off(lines, &Line::peak_mib, 1.2) && levels_off(lines, &Line::append_micros, 2);
}

}  // namespace

int main(int argc, char** argv) {
  const long days = argc > 2 ? std::atol(argv[2]) : 7;
  if (argc < 2 || argc > 3 || days < 2) {
    std::fputs("usage: week FOLDER [DAYS], with at least 2 days\n", stderr);
    return 2;
  }
  const auto level = run(argv[1], days);
  if (!level) std::fprintf(stderr, "%s\n", level.error().message().c_str());
  if (level) std::puts(*level ? "size, memory and time level off" : "rows are missing, or something is still growing");
  return level && *level ? 0 : 1;
}
