// The files in `_lakekit/`.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/bits.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/log/listing.hpp"
#include "lakekit/detail/snapshot/index/container.hpp"

namespace lakekit::detail::index {

LAKEKIT_INLINE std::string file_path(const delta::TableLocation& table, const FileKind& kind, Version version) {
  return table.file(concat(folder_name, '/', delta::log_name(version, kind.suffix)));
}

LAKEKIT_INLINE Result<std::vector<Version>> list_files(const delta::TableLocation& table, const FileKind& kind) {
  LAKEKIT_TRY(const std::vector<FileInfo> files, table.storage->list(table.file(folder_name), {.details = false}));
  std::vector<Version> versions;
  for (const FileInfo& file : files) {
    const Version version = parse_int(std::string_view(file.name).substr(0, file.name.find('.'))).value_or(-1);
    if (version >= 0 && file.name == delta::log_name(version, kind.suffix)) versions.push_back(version);
  }
  return versions;
}

/// Covers the size and both ends, where a commit has its time and its unique names, so a huge one costs no more.
inline Result<uint64_t> fingerprint(const delta::TableLocation& table, Version version) {
  constexpr uint64_t end_size = 32768;
  LAKEKIT_TRY(const auto file, table.storage->open(table.commit_path(version)));
  const uint64_t head = std::min(file->size(), end_size);
  const uint64_t tail = std::min(file->size() - head, end_size);
  LAKEKIT_TRY(Buffer bytes, Buffer::allocate(head + tail));
  const std::span both(bytes.data(), bytes.size());
  LAKEKIT_CHECK(file->read_into(0, both.first(static_cast<size_t>(head))));
  if (tail != 0) LAKEKIT_CHECK(file->read_into(file->size() - tail, both.last(static_cast<size_t>(tail))));
  return xxh3(both, file->size());
}

LAKEKIT_INLINE Result<Anchor> anchor_at(const delta::TableLocation& table, Version version) {
  LAKEKIT_TRY(const uint64_t commit, fingerprint(table, version));
  Result<uint64_t> origin = fingerprint(table, 0);
  if (!origin && origin.error().code() != Errc::not_found) return origin.error();
  return Anchor{version, commit, origin ? *origin : 0};
}

LAKEKIT_INLINE bool still_holds(const delta::TableLocation& table, const Anchor& anchor) {
  const Result<Anchor> now = anchor_at(table, anchor.version);
  return now && now->commit == anchor.commit && (now->origin == 0 || now->origin == anchor.origin);
}

LAKEKIT_INLINE Status ContainerWriter::open(const delta::TableLocation& table, const FileKind& kind, Version name,
                                            const Anchor& anchor, Durability durability) {
  LAKEKIT_TRY(file_, table.storage->create(file_path(table, kind, name), Placement::replace, durability));
  const std::string start = concat(kind.magic, static_cast<char>(format_version));
  hash_ = xxh3(as_bytes(start));
  size_ = start.size();
  LAKEKIT_CHECK(file_->append(as_bytes(start)));
  std::string section;
  for (uint64_t number : {static_cast<uint64_t>(anchor.version), anchor.commit, anchor.origin}) {
    append_varint(section, number);
  }
  return add(section);
}

LAKEKIT_INLINE Status ContainerWriter::add(std::string_view section) {
  std::string framed;
  append_field(framed, section);
  hash_ = xxh3(as_bytes(framed), hash_);
  framed.append(reinterpret_cast<const char*>(&hash_), sizeof hash_);
  size_ += framed.size();
  return file_->append(as_bytes(framed));
}

LAKEKIT_INLINE Result<uint64_t> ContainerWriter::close() {
  LAKEKIT_CHECK(add(""));
  LAKEKIT_CHECK(file_->close());
  return size_;
}

LAKEKIT_INLINE Result<Container> parse_container(const Buffer& file, const FileKind& kind) {
  Status status;
  Input in(file.bytes(), status);
  const Bytes start = in.take(kind.magic.size() + 1);
  if (!as_text(start).starts_with(kind.magic)) return damage();
  if (start.back() != format_version) {
    return fail(Errc::unsupported, "this release cannot read index format ", start.back(), "; run `lakekit index`");
  }
  Container container{.size = file.size()};
  for (uint64_t hash = xxh3(start);;) {
    const uint8_t* first = in.rest().data();
    const Bytes section = in.field().rest();
    const Bytes stored_hash = in.take(sizeof hash);
    LAKEKIT_CHECK(in.status());
    hash = xxh3({first, stored_hash.data()}, hash);
    if (hash != load<uint64_t>(stored_hash.data())) return damage();
    if (section.empty()) break;
    container.sections.push_back(file.slice(static_cast<size_t>(section.data() - file.data()), section.size()));
  }
  if (!in.rest().empty() || container.sections.size() < 2) return damage();
  Input anchor(container.sections[0].bytes(), status);
  container.anchor = {static_cast<Version>(anchor.number()), anchor.number(), anchor.number()};
  if (!status || container.anchor.version < 0) return damage();
  container.sections.erase(container.sections.begin());
  return container;
}

LAKEKIT_INLINE std::optional<Container> read_container(const delta::TableLocation& table, const FileKind& kind,
                                                       Version name) {
  const Result<Buffer> file = table.storage->read(file_path(table, kind, name));
  if (!file) return std::nullopt;
  Result<Container> container = parse_container(*file, kind);
  if (!container || !still_holds(table, container->anchor)) return std::nullopt;
  return *std::move(container);
}

}  // namespace lakekit::detail::index
