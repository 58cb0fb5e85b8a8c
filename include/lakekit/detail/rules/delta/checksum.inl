// The rules for a version checksum.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/rules/delta/versions.hpp"

namespace lakekit::detail::rules {

class ChecksumCheck {
 public:
  ChecksumCheck(const Inquiry& inquiry, const Json& stated, const Replay& state, const Site& site)
      : inquiry_(inquiry), stated_(stated), state_(state), site_(site) {}

  Status run() {
    for (const char* name : {"tableSizeBytes", "numFiles", "numMetadata", "numProtocol", "metadata", "protocol"}) {
      if (!stated_[name].has_value())
        site_.report("delta.checksum.fields", concat(name, " is required"), "it is missing");
    }
    check_totals();
    check_timestamp();
    return check_actions();
  }

 private:
  static constexpr Rule rule = "delta.checksum.state";

  /// Counts and bytes by bin. `starts` ascends.
  struct Histogram {
    std::vector<int64_t> starts = {};
    std::vector<uint64_t> counts = std::vector<uint64_t>(starts.size());
    std::vector<uint64_t> sums = counts;

    void add(int64_t value) {
      const auto bins = static_cast<size_t>(std::upper_bound(starts.begin(), starts.end(), value) - starts.begin());
      if (bins == 0) return;
      ++counts[bins - 1];
      sums[bins - 1] += static_cast<uint64_t>(value);
    }
  };

  void check_bins(const Json& list, const std::vector<uint64_t>& truth) const {
    const auto same = [](const Json& bin, uint64_t count) { return bin.integer() == static_cast<int64_t>(count); };
    if (!list.has_value() || std::equal(list.children.begin(), list.children.end(), truth.begin(), truth.end(), same)) {
      return;
    }
    site_.report(rule, concat(list.key, " is ", brief(list)), "the live files give other numbers");
  }

  void check_totals() const {
    const Json& by_size = stated_[stated_["histogramOpt"].has_value() ? "histogramOpt" : "fileSizeHistogram"];
    std::vector<int64_t> starts;
    for (const Json& start : by_size["sortedBinBoundaries"].children) starts.push_back(start.integer().value_or(0));
    if (by_size.has_value() && (starts.empty() || starts[0] != 0 || !std::is_sorted(starts.begin(), starts.end()))) {
      site_.report(rule, "sortedBinBoundaries must ascend from 0", "it does not");
      return;
    }
    Histogram sizes = {starts};
    Histogram deletions = {{0, 1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, INT32_MAX}};
    uint64_t bytes = 0;
    uint64_t deleted = 0;
    int64_t vectors = 0;
    for (const auto& [path, add] : state_.ledger.adds) {
      const delta::FileAction file = add.action();
      const int64_t rows = file.deletion_vector ? file.deletion_vector->cardinality : 0;
      bytes += static_cast<uint64_t>(file.size);
      deleted += static_cast<uint64_t>(rows);
      vectors += file.deletion_vector.has_value();
      sizes.add(file.size);
      deletions.add(rows);
    }
    expect(site_, rule, stated_, "numFiles", static_cast<int64_t>(state_.ledger.adds.size()));
    expect(site_, rule, stated_, "tableSizeBytes", static_cast<int64_t>(bytes));
    expect(site_, rule, stated_, "numMetadata", 1);
    expect(site_, rule, stated_, "numProtocol", 1);
    expect(site_, rule, stated_, "numDeletedRecordsOpt", static_cast<int64_t>(deleted));
    expect(site_, rule, stated_, "numDeletionVectorsOpt", vectors);
    check_bins(by_size["fileCounts"], sizes.counts);
    check_bins(by_size["totalBytes"], sizes.sums);
    check_bins(stated_["deletedRecordCountsHistogramOpt"]["deletedRecordCounts"], deletions.counts);
  }

  void check_timestamp() const {
    if (!state_.table) return;
    const bool is_wanted = state_.table->settings.in_commit_timestamps;
    if (stated_["inCommitTimestampOpt"].has_value() != is_wanted) {
      site_.report("delta.checksum.fields", "inCommitTimestampOpt is there exactly while they are on",
                   concat("it is ", brief(stated_["inCommitTimestampOpt"])));
    }
    if (state_.timestamp) expect(site_, rule, stated_, "inCommitTimestampOpt", *state_.timestamp);
  }

  /// What the file leaves out is taken from the truth, so that only what it says is compared.
  Status check_actions() const {
    const Ledger& truth = state_.ledger;
    Ledger stated = {.protocol = truth.protocol, .metadata = truth.metadata};
    if (stated_["protocol"].has_value()) stated.protocol.body = stated_["protocol"];
    if (stated_["metadata"].has_value()) stated.metadata.body = stated_["metadata"];
    if (!stated_["setTransactions"].has_value()) stated.transactions = truth.transactions;
    if (!stated_["domainMetadata"].has_value()) stated.domains = truth.domains;
    for (const auto& [list, kind] : {std::pair("setTransactions", "txn"), std::pair("domainMetadata", "domainMetadata"),
                                     std::pair("allFiles", "add")}) {
      for (Json action : stated_[list].children) {
        action.key = kind;
        LAKEKIT_CHECK(take_action(inquiry_, action, site_.at(list), LogFile::checkpoint, stated));
      }
    }
    compare_definitions(stated, truth, true, rule, site_);
    if (stated_["allFiles"].has_value()) compare_files(stated, truth, rule, site_);
    return {};
  }

  const Inquiry& inquiry_;
  const Json& stated_;
  const Replay& state_;
  const Site& site_;
};

LAKEKIT_INLINE Status check_checksum(const Inquiry& inquiry, const std::string& path, const Replay& state) {
  const Site site = inquiry.site(path);
  const Result<Buffer> content = inquiry.location.storage->read(path);
  if (!content) return content.error().code() == Errc::not_found ? Status() : content.error();
  const Result<Json> stated = json::parse(content->text());
  if (stated && stated->kind == json::Kind::object) return ChecksumCheck(inquiry, *stated, state, site).run();
  site.report("delta.checksum.fields", "it must be one JSON object", stated ? "it is not" : stated.error().message());
  return {};
}

}  // namespace lakekit::detail::rules
