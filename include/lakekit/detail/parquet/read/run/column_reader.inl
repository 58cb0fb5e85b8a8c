// Putting one column of a scan together from its leaves.
#pragma once

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/cast/cast.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/parquet/read/decode/variant.hpp"
#include "lakekit/detail/parquet/read/run/column_reader.hpp"

namespace lakekit::detail::pq_read {

LAKEKIT_INLINE Status ColumnReader::open(const Binding& binding, const Unit& unit, Workspace& workspace) {
  binding_ = &binding;
  unit_ = &unit;
  workspace_ = &workspace;
  if (binding.kind == Binding::Kind::constant) held_ = {};
  children_.resize(binding.children.size());
  for (size_t i = 0; i < children_.size(); ++i) LAKEKIT_CHECK(children_[i].open(binding.children[i], unit, workspace));
  if (binding.kind != Binding::Kind::leaf) return {};
  if (!leaf_) leaf_ = std::make_unique<LeafReader>();
  return leaf_->open(*unit.bound->file, {unit.group, binding.node->leaf}, workspace);
}

LAKEKIT_INLINE Status ColumnReader::plan_reads(std::vector<ByteRange>& reads) {
  for (ColumnReader& child : children_) LAKEKIT_CHECK(child.plan_reads(reads));
  return binding_->kind == Binding::Kind::leaf ? leaf_->plan_reads(unit_->ranges, reads) : Status();
}

LAKEKIT_INLINE Error ColumnReader::locate(const Error& error) const {
  return error.at(unit_->bound->file->path(), ", column ", quote(binding_->node->field.name), ", row group ",
                  unit_->group);
}

LAKEKIT_INLINE bool ColumnReader::can_choose() const {
  if (binding_->kind != Binding::Kind::leaf) return binding_->kind == Binding::Kind::constant;
  return pq_read::can_choose(unit_->bound->file->tree().leaves[binding_->node->leaf]);
}

LAKEKIT_INLINE Status ColumnReader::read(Rows rows, size_t count, Column& out) {
  if (binding_->kind == Binding::Kind::constant) return read_constant(count, out);
  if (binding_->kind == Binding::Kind::position) return read_positions(rows.runs, count, out);
  LAKEKIT_CHECK(read_stored(rows, out));
  assert(out.length == count);
  return {};
}

LAKEKIT_INLINE Status ColumnReader::read_constant(size_t rows, Column& out) {
  if (held_.length != rows || rows == 0) {
    LAKEKIT_TRY(held_, repeat(binding_->constant, rows));
  }
  out = held_;
  return {};
}

LAKEKIT_INLINE Status ColumnReader::read_positions(std::span<const RowRange> runs, size_t rows, Column& out) const {
  out = {.type = binding_->type, .length = rows, .values = std::move(out.values)};
  LAKEKIT_CHECK(out.values.reset(uint64_t{rows} * 8));
  uint64_t* position = out.values.as<uint64_t>();
  const uint64_t first_row = unit_->first_row;
  for (const RowRange run : runs) {
    for (uint64_t row = run.begin; row < run.end; ++row) *position++ = first_row + row;
  }
  return {};
}

LAKEKIT_INLINE Result<Entries> ColumnReader::read_stored(Rows rows, Column& out) {
  Entries entries;
  if (binding_->kind == Binding::Kind::variant) {
    LAKEKIT_TRY(entries, children_[0].read_stored(rows, held_));
    auto variants = assemble_variants(held_);
    if (!variants) return locate(variants.error());
    out = *std::move(variants);
  } else {
    LAKEKIT_TRY(entries, binding_->kind == Binding::Kind::leaf ? read_leaf(rows, out) : read_nested(rows, out));
  }
  // A required field has no nulls of its own, only those of the structs around it.
  if (!binding_->nullable && !binding_->node->field.nullable) out.null_count = 0;
  return entries;
}

LAKEKIT_INLINE Result<Entries> ColumnReader::read_leaf(Rows rows, Column& out) {
  const bool as_stored = binding_->node->stored == binding_->type;
  if (!as_stored) out = {};  // it may share the memory that is about to be refilled
  LAKEKIT_TRY(const Entries entries, leaf_->read(rows, as_stored ? out : held_));
  if (as_stored) {
    out.type = binding_->type;
    return entries;
  }
  auto converted = cast(held_, binding_->type);
  if (!converted) return locate(converted.error());
  out = *std::move(converted);
  return entries;
}

LAKEKIT_INLINE Result<Entries> ColumnReader::read_nested(Rows rows, Column& out) {
  out.type = binding_->type;
  out.children.resize(binding_->type.fields().size());
  Entries entries;
  for (size_t i = children_.size(); i-- > 0;) {
    if (binding_->children[i].kind == Binding::Kind::constant) continue;
    LAKEKIT_TRY(entries, children_[i].read_stored(rows, i < out.children.size() ? out.children[i] : held_));
  }
  if (Status finished = finish_nested(entries, out); !finished) return locate(finished.error());
  return entries;
}

LAKEKIT_INLINE Status ColumnReader::finish_nested(const Entries& entries, Column& out) {
  const Levels levels = binding_->node->levels;
  LAKEKIT_CHECK(mark_rows(entries, levels, out, workspace_->numbers));
  size_t child_rows = out.length;
  if (binding_->kind == Binding::Kind::list) {
    LAKEKIT_CHECK(mark_lists(entries, levels, out, workspace_->numbers));
    child_rows = static_cast<size_t>(out.offsets.as<int32_t>()[out.length]);
  }
  for (size_t i = 0; i < out.children.size(); ++i) {
    if (binding_->children[i].kind == Binding::Kind::constant) {
      LAKEKIT_CHECK(children_[i].read_constant(child_rows, out.children[i]));
    } else if (out.children[i].length != child_rows) {
      return fail(Errc::corrupt, "its fields disagree on the lengths of their lists");
    }
  }
  if (binding_->node->is_map_entry && out.children[0].null_count != 0)
    return fail(Errc::corrupt, "a map has a null key");
  return {};
}

}  // namespace lakekit::detail::pq_read
