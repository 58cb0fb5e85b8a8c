// Batches in through the Arrow C interface.
#pragma once

#include <algorithm>
#include <cstring>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/arrow.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/core/half.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/arrow/import_plan.hpp"
#include "lakekit/detail/data/select.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit {
namespace detail::arrow {

// Moves a struct out of the caller's hands, and releases it with the last reference.
template <class Node>
std::shared_ptr<Node> take_over(Node* from) {
  return {new Node(std::exchange(*from, Node{})), [](Node* node) {
            if (node->release) node->release(node);
            delete node;
          }};
}

inline Error malformed(std::string_view fault) {
  return fail(Errc::invalid_data, "the Arrow array is malformed: ", fault);
}

// Turns a range of rows of one array into a column.
class RangeImporter {
 public:
  static Result<Column> run(const ImportPlan& plan, const ArrowArray& array, const std::shared_ptr<const void>& owner,
                            int64_t start, int64_t count) {
    if (array.offset < 0 || start < 0 || count < 0 || count > array.length - start) {
      return malformed("it is shorter than its parent says");
    }
    if (plan.stored == Layout::none) return repeat(Value(), static_cast<size_t>(count));
    const bool bufferless = plan.stored == Layout::structure || plan.extent == Extent::fixed;
    const int64_t buffers = plan.stored == Layout::bytes ? 3 : bufferless ? 1 : 2;
    const size_t children = plan.encoded ? 0 : plan.children.size();
    if (array.n_buffers < buffers || static_cast<size_t>(array.n_children) != children ||
        plan.encoded != (array.dictionary != nullptr)) {
      return malformed("it does not match its schema");
    }
    if (count == 0) return ColumnBuilder(plan.field.type).finish();
    RangeImporter importer(plan, array, owner, static_cast<size_t>(array.offset + start), static_cast<size_t>(count));
    LAKEKIT_CHECK(importer.validity());
    LAKEKIT_CHECK(importer.values());
    return std::move(importer.out_);
  }

 private:
  RangeImporter(const ImportPlan& plan, const ArrowArray& array, const std::shared_ptr<const void>& owner, size_t first,
                size_t count)
      : plan_(plan), array_(array), owner_(owner), first_(first), out_{.type = plan.field.type, .length = count} {}

  const uint8_t* buffer(size_t index) const { return static_cast<const uint8_t*>(array_.buffers[index]); }

  Result<Buffer> share(const uint8_t* bytes, size_t size, size_t alignment) const {
    if (size == 0 || reinterpret_cast<uintptr_t>(bytes) % alignment != 0) return Buffer::copy_of({bytes, size});
    return Buffer::wrap({bytes, size}, owner_);
  }

  Result<Buffer> bits(size_t index) const {
    return slice_bits(Buffer::wrap({buffer(index), bytes_for_bits(first_ + out_.length)}, owner_), first_, out_.length);
  }

  Status validity() {
    if (array_.null_count == 0 || !buffer(0)) return {};
    LAKEKIT_TRY(out_.validity, bits(0));
    out_.null_count = out_.length - count_bits(out_.validity.data(), out_.length);
    return {};
  }

  Status values() {
    if (plan_.encoded) return dictionary();
    if (plan_.stored == Layout::bytes) return plan_.extent == Extent::views ? views() : strings();
    if (plan_.stored == Layout::list) return lists();
    if (plan_.stored == Layout::structure) return members();
    const size_t width = out_.type.width();
    if (plan_.stored == Layout::bits) {
      LAKEKIT_TRY(out_.values, bits(1));
    } else if (plan_.stored == out_.type.layout() && plan_.scale == 1) {
      const size_t alignment = plan_.stored == Layout::fixed ? 1 : std::min<size_t>(width, 8);
      LAKEKIT_TRY(out_.values, share(buffer(1) + first_ * width, out_.length * width, alignment));
    } else {
      return converted_numbers();
    }
    return {};
  }

  int64_t stored_integer(size_t row) const {
    return visit_numeric(plan_.stored, [&]<class T>(T) -> int64_t {
      using Word = std::conditional_t<std::integral<T>, T, int64_t>;  // a short decimal is its low half
      return static_cast<int64_t>(load<Word>(buffer(1) + (first_ + row) * sizeof(T)));
    });
  }

  Status converted_numbers() {
    const size_t width = out_.type.width();
    LAKEKIT_TRY(out_.values, Buffer::allocate(uint64_t{out_.length} * width));
    for (size_t row = 0; row < out_.length; ++row) {
      int64_t number = out_.is_null(row) ? 0 : stored_integer(row);
      if (out_.type.is_float()) {
        out_.values.as<float>()[row] = half_to_float(static_cast<uint16_t>(number));
        continue;
      }
      if (plan_.scale < 0) number = number / -plan_.scale - (number % plan_.scale < 0);
      const bool overflow = plan_.scale > 1 && multiply_overflows(number, plan_.scale, &number);
      if (overflow || (width == 4 && number != static_cast<int32_t>(number))) {
        return fail(Errc::invalid_data, "a value is out of range for ", out_.type.to_string());
      }
      const Int128 wide = number;
      std::memcpy(out_.values.data() + row * width, &wide, width);
    }
    return {};
  }

  int64_t offset(size_t row) const {
    const size_t index = first_ + row;
    if (plan_.extent == Extent::fixed) return static_cast<int64_t>(uint64_t{index} * plan_.list_size);
    return plan_.extent == Extent::offsets64 ? load<int64_t>(buffer(1) + index * 8)
                                             : load<int32_t>(buffer(1) + index * 4);
  }

  // Makes `out_.offsets` count from `base`.
  Status offsets_from(int64_t base) {
    if (offset(0) < 0 || offset(out_.length) < offset(0)) return malformed("its offsets are out of order");
    if (offset(out_.length) - base > INT32_MAX) return batch_too_large();
    if (plan_.extent == Extent::offsets32 && base == 0) {
      LAKEKIT_TRY(out_.offsets, share(buffer(1) + first_ * 4, (out_.length + 1) * 4, 4));
      return {};
    }
    LAKEKIT_TRY(out_.offsets, Buffer::allocate((uint64_t{out_.length} + 1) * 4));
    for (size_t row = 0; row <= out_.length; ++row) {
      out_.offsets.as<int32_t>()[row] = static_cast<int32_t>(offset(row) - base);
    }
    return {};
  }

  Status strings() {
    const int64_t base = plan_.extent == Extent::offsets32 ? 0 : offset(0);
    LAKEKIT_CHECK(offsets_from(base));
    LAKEKIT_TRY(out_.values, share(buffer(2) + base, static_cast<size_t>(offset(out_.length) - base), 1));
    return {};
  }

  Status views() {
    const auto data_buffers = static_cast<size_t>(array_.n_buffers - 3);
    const uint8_t* sizes = buffer(data_buffers + 2);
    ColumnBuilder builder(out_.type);
    for (size_t row = 0; row < out_.length; ++row) {
      const uint8_t* view = buffer(1) + (first_ + row) * 16;
      const auto size = load<uint32_t>(view);
      const auto index = load<uint32_t>(view + 8);
      const auto start = load<uint32_t>(view + 12);
      if (out_.is_null(row)) {
        builder.append_nulls();
      } else if (size <= 12) {
        builder.append_bytes(as_text({view + 4, size}));
      } else if (index < data_buffers && uint64_t{start} + size <= load<uint64_t>(sizes + size_t{index} * 8)) {
        builder.append_bytes(as_text({buffer(index + 2) + start, size}));
      } else {
        return malformed("a view lies outside its buffer");
      }
    }
    LAKEKIT_TRY(out_, builder.finish());
    return {};
  }

  Status lists() {
    LAKEKIT_CHECK(offsets_from(offset(0)));
    LAKEKIT_TRY(out_.children.emplace_back(),
                run(plan_.children[0], *array_.children[0], owner_, offset(0), offset(out_.length) - offset(0)));
    return {};
  }

  Status members() {
    for (size_t index = 0; index < plan_.children.size(); ++index) {
      Result<Column> child = run(plan_.children[index], *array_.children[index], owner_, static_cast<int64_t>(first_),
                                 static_cast<int64_t>(out_.length));
      if (!child) return child.error().at("column ", quote(plan_.children[index].field.name));
      out_.children.push_back(*std::move(child));
    }
    return spread_nulls(out_);
  }

  // Arrow lets anything lie under a null struct; our columns have nulls there.
  static Status spread_nulls(Column& structure) {
    if (structure.type.layout() != Layout::structure || structure.null_count == 0) return {};
    for (size_t index = 0; index < structure.children.size(); ++index) {
      LAKEKIT_TRY(structure.children[index], field_of(structure, index));
      LAKEKIT_CHECK(spread_nulls(structure.children[index]));
    }
    return {};
  }

  Status dictionary() {
    if (out_.null_count == out_.length) {
      LAKEKIT_TRY(out_, repeat(Value::null(out_.type), out_.length));
      return {};
    }
    LAKEKIT_TRY(Column entries, run(plan_.children[0], *array_.dictionary, owner_, 0, array_.dictionary->length));
    LAKEKIT_TRY(out_.values, Buffer::allocate(uint64_t{out_.length} * 4));
    for (size_t row = 0; row < out_.length; ++row) {
      const auto index = static_cast<uint64_t>(out_.is_null(row) ? 0 : stored_integer(row));
      if (index >= entries.length) return malformed("an index lies outside the dictionary");
      out_.values.as<uint32_t>()[row] = static_cast<uint32_t>(index);
    }
    if (entries.type.layout() == Layout::bytes && entries.null_count == 0 && !entries.dictionary) {
      out_.dictionary = std::make_shared<const Column>(std::move(entries));
      return {};
    }
    LAKEKIT_CHECK(validate(entries));
    LAKEKIT_TRY(out_.children.emplace_back(), take(entries, {out_.values.as<uint32_t>(), out_.length}));
    LAKEKIT_TRY(out_, field_of(out_, 0));  // null where either the index or its entry is
    return spread_nulls(out_);
  }

  const ImportPlan& plan_;
  const ArrowArray& array_;
  const std::shared_ptr<const void>& owner_;
  size_t first_;
  Column out_;
};

inline Schema schema_of(const ImportPlan& plan) {
  const std::span<const Field> fields = plan.field.type.fields();
  return std::vector<Field>(fields.begin(), fields.end());
}

inline Result<Batch> import_rows(const ImportPlan& plan, const Schema& schema, const std::shared_ptr<ArrowArray>& array,
                                 int64_t start, int64_t count) {
  LAKEKIT_TRY(Column rows, RangeImporter::run(plan, *array, array, start, count));
  Batch batch{.schema = schema, .columns = std::move(rows.children), .rows = rows.length};
  LAKEKIT_CHECK(validate(batch));
  return batch;
}

inline Error stream_failure(ArrowArrayStream& stream, int code) {
  const char* message = stream.get_last_error(&stream);
  return fail(Errc::io, "the Arrow stream failed: ", message ? message : std::strerror(code));
}

class ImportedStream final : public BatchSource {
 public:
  ImportedStream(std::shared_ptr<ArrowArrayStream> stream, ImportPlan plan)
      : stream_(std::move(stream)), plan_(std::move(plan)), schema_(schema_of(plan_)) {}

  const Schema& schema() const override { return schema_; }

  Result<const Batch*> next() override {
    rows_before_ += std::exchange(batch_, {}).rows;
    if (!array_ || position_ == array_->length) {
      array_ = nullptr;
      ArrowArray array = {};
      if (const int code = stream_->get_next(stream_.get(), &array); code != 0) return stream_failure(*stream_, code);
      if (!array.release) return nullptr;
      array_ = take_over(&array);
      position_ = 0;
    }
    // A producer may hand over a whole table at once; what has to be converted stays small.
    const int64_t count = std::min<int64_t>(array_->length - position_, 4 * default_batch_rows);
    LAKEKIT_TRY(batch_, import_rows(plan_, schema_, array_, position_, count));
    position_ += count;
    return &batch_;
  }

  std::string place_of(size_t row) const override { return concat("row ", rows_before_ + row + 1); }

 private:
  std::shared_ptr<ArrowArrayStream> stream_;
  ImportPlan plan_;
  Schema schema_;
  std::shared_ptr<ArrowArray> array_;
  int64_t position_ = 0;
  uint64_t rows_before_ = 0;
  Batch batch_;
};

}  // namespace detail::arrow

LAKEKIT_INLINE Result<Batch> from_arrow(const ArrowSchema& schema, ArrowArray* array) {
  const std::shared_ptr<ArrowArray> owned = detail::arrow::take_over(array);
  if (!owned->release) return detail::fail(Errc::invalid_argument, "the Arrow array has been released already");
  LAKEKIT_TRY(const detail::arrow::ImportPlan plan, detail::arrow::plan_import(schema));
  return detail::arrow::import_rows(plan, detail::arrow::schema_of(plan), owned, 0, owned->length);
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> from_arrow(ArrowArrayStream* stream) {
  std::shared_ptr<ArrowArrayStream> owned = detail::arrow::take_over(stream);
  if (!owned->release) return detail::fail(Errc::invalid_argument, "the Arrow stream has been released already");
  ArrowSchema schema = {};
  if (const int code = owned->get_schema(owned.get(), &schema); code != 0) {
    return detail::arrow::stream_failure(*owned, code);
  }
  LAKEKIT_TRY(detail::arrow::ImportPlan plan, detail::arrow::plan_import(*detail::arrow::take_over(&schema)));
  return std::make_unique<detail::arrow::ImportedStream>(std::move(owned), std::move(plan));
}

}  // namespace lakekit
