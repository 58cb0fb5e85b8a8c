// What is inside a `Scan`.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/run/pipeline.hpp"

namespace lakekit {
namespace detail::pq_read {

LAKEKIT_INLINE Pipeline::Pipeline(Plan plan, InputSource inputs, const ScanMetrics& metrics)
    : plan_(std::move(plan)), planner_(plan_, std::move(inputs)), metrics_(metrics) {
  batch_.schema = plan_.output_schema;
  if (plan_.resources.threads > 1) {
    lanes_.emplace(plan_, planner_, metrics_);
  } else {
    reader_.emplace(plan_, 0, 1);
  }
}

LAKEKIT_INLINE Result<const Unit*> Pipeline::next_on_this_thread() {
  while (true) {
    if (!unit_) {
      LAKEKIT_TRY(unit_, planner_.next(metrics_));
      if (!unit_) return nullptr;
      LAKEKIT_CHECK(reader_->open(*unit_));
    }
    LAKEKIT_TRY(const bool filled, reader_->next(slice_));
    move_page_counts(reader_->metrics(), metrics_);
    if (filled) return &*unit_;
    unit_.reset();
  }
}

LAKEKIT_INLINE Result<const Batch*> Pipeline::next_batch() {
  source_ = nullptr;
  if (plan_.limit == metrics_.rows) return nullptr;
  slice_.columns = std::move(batch_.columns);
  LAKEKIT_TRY(source_, lanes_ ? lanes_->next(slice_) : next_on_this_thread());
  batch_.columns = std::move(slice_.columns);
  if (!source_) return nullptr;
  batch_.rows = slice_.rows;
  if (plan_.limit && batch_.rows > *plan_.limit - metrics_.rows) {
    LAKEKIT_TRY(batch_, slice(batch_, 0, static_cast<size_t>(*plan_.limit - metrics_.rows)));
  }
  metrics_.rows += batch_.rows;
  return &batch_;
}

LAKEKIT_INLINE Result<const Batch*> Pipeline::next() {
  if (!failure_) return failure_.error();
  const BudgetScope scope(plan_.resources.memory);
  auto batch = next_batch();
  if (!batch) failure_ = batch.error();
  return batch;
}

LAKEKIT_INLINE std::string Pipeline::place_of(size_t row) const {
  if (!source_) return {};
  const std::string& path = source_->bound->file->path();
  return source_->has_gaps() ? path : concat(path, ", row ", slice_.first_row + row + 1);
}

LAKEKIT_INLINE Result<Scan> start_scan(const Shape& shape, const ScanOptions& options, InputSource inputs,
                                       const ScanMetrics& metrics) {
  LAKEKIT_TRY(Plan plan, make_plan(shape, options));
  return Scan(std::make_unique<Pipeline>(std::move(plan), std::move(inputs), metrics));
}

LAKEKIT_INLINE Result<Scan> scan_file(std::shared_ptr<const File> file, const ScanOptions& options, bool no_columns) {
  const Shape shape{.schema = file->tree().schema, .no_columns = no_columns};
  InputSource once = [file = std::move(file)]() mutable -> Result<std::optional<Input>> {
    if (!file) return std::nullopt;
    return Input{.file = std::exchange(file, nullptr)};
  };
  return start_scan(shape, options, std::move(once), {.files_total = 1});
}

LAKEKIT_INLINE Result<uint64_t> count_rows(Result<Scan> scan) {
  if (!scan) return std::move(scan).error();
  while (true) {
    LAKEKIT_TRY(const Batch* batch, scan->next());
    if (!batch) return scan->metrics().rows;
  }
}

}  // namespace detail::pq_read

LAKEKIT_INLINE Scan::Scan(std::unique_ptr<detail::pq_read::Pipeline> pipeline) : pipeline_(std::move(pipeline)) {}
LAKEKIT_INLINE Scan::Scan(Scan&& other) noexcept = default;
LAKEKIT_INLINE Scan& Scan::operator=(Scan&& other) noexcept = default;
LAKEKIT_INLINE Scan::~Scan() = default;

LAKEKIT_INLINE const Schema& Scan::schema() const {
  return pipeline_->schema();
}

LAKEKIT_INLINE Result<const Batch*> Scan::next() {
  return pipeline_->next();
}

LAKEKIT_INLINE std::string Scan::place_of(size_t row) const {
  return pipeline_->place_of(row);
}

LAKEKIT_INLINE ScanMetrics Scan::metrics() const {
  return pipeline_->metrics();
}

}  // namespace lakekit
