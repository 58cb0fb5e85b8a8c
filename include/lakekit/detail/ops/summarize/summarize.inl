// `summarize`.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/ops/summarize/shortcuts.hpp"

namespace lakekit {
namespace detail::summary {

/// Gives `summary` what needs no rows, and returns a scan of the rest.
inline Result<Scan> start_scan(const Dataset& dataset, ScanOptions options, Summary& summary) {
  Question& question = summary.question();
  options.columns = question.values.needed();
  if (question.values.values().empty()) {  // only `count(*)`
    LAKEKIT_TRY(const uint64_t rows, dataset.count(options));
    LAKEKIT_TRY(const Column count, repeat(static_cast<int64_t>(rows), 1));
    LAKEKIT_CHECK(summary.add_answers({question.answer, std::vector(question.aggregates.size(), count), 1}));
    options.limit = 0;
  } else if (const Snapshot* table = dataset.as_snapshot()) {
    LAKEKIT_TRY(std::optional<FileScan> rest, answer_from_statistics(*table, options.where, summary));
    if (rest) return scan_files(*std::move(rest), options);
  }
  return dataset.scan(options);
}

inline Result<Answer> summarize_stream(BatchSource& rows, const SummaryOptions& options) {
  LAKEKIT_TRY(Question question, Question::make(rows.schema(), options));
  auto summary = std::make_unique<Summary>(std::move(question));
  LAKEKIT_CHECK(
      summary->question().values.read(rows, options.where, [&](const Batch& values) { return summary->add(values); }));
  LAKEKIT_CHECK(summary->finish());
  return Answer{std::move(summary)};
}

}  // namespace detail::summary

LAKEKIT_INLINE Result<Answer> summarize(const Dataset& dataset, const SummaryOptions& options) {
  using namespace detail::summary;
  const ScanOptions given =
      detail::ordering::settled({.where = options.where, .resources = options.resources}, dataset);
  const detail::BudgetScope budget(given.resources.memory);
  LAKEKIT_TRY(Question question, Question::make(dataset.schema(), options));
  auto summary = std::make_unique<Summary>(std::move(question));
  LAKEKIT_TRY(Scan scan, start_scan(dataset, given, *summary));
  LAKEKIT_CHECK(summary->question().values.read(scan, [&](const Batch& values) { return summary->add(values); }));
  LAKEKIT_CHECK(summary->finish());
  return Answer{std::move(summary), scan.metrics()};
}

LAKEKIT_INLINE Result<Answer> summarize(BatchSource& rows, const SummaryOptions& options) {
  const detail::BudgetScope budget(options.resources.memory);
  while (true) {
    Result<Answer> answer = detail::summary::summarize_stream(rows, options);
    if (answer || answer.error().code() != Errc::widened) return answer;
  }
}

}  // namespace lakekit
