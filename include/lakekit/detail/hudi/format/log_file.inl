// Framing and decoding log blocks.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/parquet/reader.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/core/int128.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/hudi/format/avro_rows.hpp"
#include "lakekit/detail/hudi/format/log_file.hpp"
#include "lakekit/detail/hudi/format/timeline.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::hudi {

inline constexpr std::string_view block_magic = "#HUDI#";

/// Hudi's own framing is big-endian; the decoder only keeps the place.
inline uint32_t read_big32(avro::Decoder& decoder) {
  return byte_swap32(decoder.plain<uint32_t>());
}

inline uint64_t read_big64(avro::Decoder& decoder) {
  return byte_swap64(decoder.plain<uint64_t>());
}

/// From the start of a block. False if the bytes end first.
inline bool parse_block_header(Bytes bytes, LogBlock& block, uint32_t& format_version) {
  enum Key : uint32_t { instant_time = 0, target_time = 1, schema = 2, compacted_times = 4, partial = 7 };
  avro::Decoder decoder(bytes);
  decoder.fixed(block_magic.size() + 8);
  format_version = read_big32(decoder);
  block.kind = static_cast<LogBlock::Kind>(read_big32(decoder));
  for (uint32_t left = read_big32(decoder); left != 0 && !decoder.broken(); --left) {
    const uint32_t key = read_big32(decoder);
    const std::string_view value = decoder.fixed(read_big32(decoder));
    if (key == instant_time) block.instant = parse_instant(value).value_or(0);
    if (key == target_time) block.target = parse_instant(value).value_or(0);
    if (key == schema) block.schema = value;
    block.is_summary |= key == compacted_times;
    block.is_partial |= key == partial && value == "true";
  }
  block.content.size = read_big64(decoder);
  if (decoder.broken()) return false;
  block.content.offset = block.offset + static_cast<uint64_t>(as_bytes(decoder.fixed(0)).data() - bytes.data());
  return true;
}

inline Result<uint64_t> find_magic(const ReadableFile& file, uint64_t from, Buffer& scratch) {
  constexpr uint64_t step = 64 << 10;
  for (; from < file.size(); from += step) {
    LAKEKIT_CHECK(file.read(from, std::min(step + block_magic.size(), file.size() - from), scratch));
    const size_t found = scratch.text().find(block_magic);
    if (found != std::string_view::npos) return from + found;
  }
  return file.size();
}

/// The length of the block that `head` starts, or 0 unless it ends by repeating that length.
inline Result<uint64_t> whole_length(const ReadableFile& file, uint64_t offset, Bytes head) {
  avro::Decoder decoder(head);
  if (decoder.fixed(block_magic.size()) != block_magic) return uint64_t{0};
  const uint64_t stated = read_big64(decoder), framing = block_magic.size() + 8;
  if (decoder.broken() || stated < 8 || stated > file.size() - offset - framing) return uint64_t{0};
  uint8_t trailer[8];
  LAKEKIT_CHECK(file.read_into(offset + framing + stated - 8, trailer));
  return byte_swap64(load<uint64_t>(trailer)) == stated + block_magic.size() ? framing + stated : 0;
}

/// Fills in the block at `block.offset`, and returns where the next starts.
inline Result<uint64_t> read_block(LogBlock& block, Buffer& scratch) {
  const ReadableFile& file = *block.file;
  LAKEKIT_CHECK(file.read(block.offset, std::min<uint64_t>(16 << 10, file.size() - block.offset), scratch));
  LAKEKIT_TRY(const uint64_t length, whole_length(file, block.offset, scratch.bytes()));
  uint32_t format_version = 0;
  bool parsed = scratch.text().starts_with(block_magic) && parse_block_header(scratch.bytes(), block, format_version);
  if (length == 0) {
    block.kind = LogBlock::Kind::torn;
    return find_magic(file, block.offset + 1, scratch);
  }
  while (!parsed && scratch.size() < length) {
    LAKEKIT_CHECK(file.read(block.offset, std::min(4 * uint64_t{scratch.size()}, length), scratch));
    parsed = parse_block_header(scratch.bytes(), block, format_version);
  }
  if (format_version != 1) {
    return fail(Errc::unsupported, block.place(), ": log format version ", format_version, " is not supported");
  }
  const uint64_t end = block.offset + length;
  if (!parsed || block.instant == 0 || block.content.offset > end || block.content.size > end - block.content.offset) {
    return fail(Errc::corrupt, block.place(), ": the header is damaged");
  }
  return end;
}

LAKEKIT_INLINE Result<std::vector<LogBlock>> read_log_blocks(const std::shared_ptr<ReadableFile>& file) {
  std::vector<LogBlock> blocks;
  Buffer scratch;
  for (uint64_t offset = 0; offset < file->size();) {
    LogBlock block{.file = file, .offset = offset};
    LAKEKIT_TRY(offset, read_block(block, scratch));
    const bool repeats =
        block.kind == LogBlock::Kind::torn && block.instant == 0 && !blocks.empty() && blocks.back().kind == block.kind;
    if (!repeats) blocks.push_back(std::move(block));
  }
  return blocks;
}

inline Result<std::vector<Batch>> read_avro_records(const LogBlock& block, Bytes content, const Schema& wanted) {
  LAKEKIT_TRY(avro::NodePtr record, avro::parse_schema(block.schema));
  LAKEKIT_TRY(RecordDecoder records, RecordDecoder::create(std::move(record), wanted));
  avro::Decoder decoder(content);
  read_big32(decoder);  // the version, which does not change the records
  const uint32_t count = read_big32(decoder);
  std::vector<Batch> batches;
  for (uint32_t index = 1; index <= count; ++index) {
    if (!records.append(as_bytes(decoder.fixed(read_big32(decoder)))) || decoder.broken()) {
      return fail(Errc::corrupt, "record ", index, " does not match the block's schema");
    }
    if (index % default_batch_rows != 0 && index != count) continue;
    LAKEKIT_TRY(batches.emplace_back(), records.finish());
  }
  if (decoder.broken() || !decoder.at_end()) return fail(Errc::corrupt, "the count of records is wrong");
  return batches;
}

inline Result<std::vector<Batch>> read_parquet_records(Buffer content, const Schema& wanted) {
  LAKEKIT_TRY(const ParquetReader reader, ParquetReader::open(file_of(std::move(content), "its Parquet data")));
  ScanOptions options;
  for (const Field& field : reader.schema().fields()) {
    if (wanted.find(field.name)) options.columns.push_back(field.name);
  }
  LAKEKIT_TRY(Scan scan, reader.scan(options));
  for (std::vector<Batch> batches;;) {
    LAKEKIT_TRY(const Batch* batch, scan.next());
    if (!batch) return batches;
    batches.push_back(*batch);
  }
}

LAKEKIT_INLINE Result<std::vector<Batch>> read_records(const LogBlock& block, const Schema& wanted) {
  if (block.kind != LogBlock::Kind::avro && block.kind != LogBlock::Kind::parquet) {
    const std::string kind =
        block.kind == LogBlock::Kind::hfile ? "HFile" : concat("type ", static_cast<uint32_t>(block.kind));
    return fail(Errc::unsupported, block.place(), ": ", kind,
                " log blocks are not supported; --view read-optimized leaves them out");
  }
  Buffer content;
  LAKEKIT_CHECK(block.file->read(block.content.offset, block.content.size, content));
  auto batches = block.kind == LogBlock::Kind::avro ? read_avro_records(block, content.bytes(), wanted)
                                                    : read_parquet_records(content, wanted);
  if (!batches) return batches.error().at(block.place());
  return batches;
}

/// A union of wrappers, in the order of Hudi's `HoodieDeleteRecordList`.
inline Result<Value> read_delete_ordering(avro::Decoder& decoder) {
  enum Branch { none, boolean, int32, int64, float32, float64, bytes, string, date, decimal, time, timestamp };
  const int64_t branch = decoder.integer();
  if (branch == none) return Value();
  if (branch == boolean) return Value(decoder.plain<uint8_t>() != 0);
  if (branch == float32) return Value(decoder.plain<float>());
  if (branch == float64) return Value(decoder.plain<double>());
  if (branch == bytes || branch == string) {
    return Value::from_bytes(branch == bytes ? TypeId::binary : TypeId::string, std::string(decoder.bytes()));
  }
  if (branch == decimal) {
    Int128 unscaled;
    if (!from_big_endian(decoder.bytes(), unscaled) || !fits_precision(unscaled, 38)) decoder.set_broken();
    return Value::from_integer(Type::decimal(38, 15), decoder.broken() ? 0 : unscaled);
  }
  if (branch < 0 || branch > timestamp) {
    return fail(Errc::unsupported,
                "a deletion is ordered by several fields or an unknown type, which is not supported");
  }
  const int64_t number = decoder.integer();
  if (branch == int32 && number == 0) return Value();  // Hudi's mark for "no ordering value"
  return branch == timestamp ? Value::from_integer(TypeId::timestamp, number) : Value(number);
}

LAKEKIT_INLINE Status read_deletions(const LogBlock& block, const std::function<Status(const Deletion&)>& visit) {
  Buffer content;
  LAKEKIT_CHECK(block.file->read(block.content.offset, block.content.size, content));
  avro::Decoder decoder(content.bytes());
  const uint32_t version = read_big32(decoder);
  if (version != 3 && !decoder.broken()) {
    return fail(Errc::unsupported, block.place(), ": version ", version,
                " of delete blocks, which uses Kryo, is not supported");
  }
  read_big32(decoder);  // the length
  const auto optional_text = [&] { return decoder.integer() != 0 ? decoder.bytes() : std::string_view(); };
  Deletion deletion;
  for (uint64_t left = 0; decoder.next_item(left);) {
    deletion.key = optional_text();
    optional_text();  // the partition
    Result<Value> ordering = read_delete_ordering(decoder);
    if (!ordering) return ordering.error().at(block.place());
    deletion.ordering = *std::move(ordering);
    if (!decoder.broken()) LAKEKIT_CHECK(visit(deletion));
  }
  if (decoder.broken() || !decoder.at_end()) {
    return fail(Errc::corrupt, block.place(), ": the list of deleted keys is damaged");
  }
  return {};
}

}  // namespace lakekit::detail::hudi
