// The bytes of a commit.
#pragma once

#include <algorithm>
#include <bit>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/codec/hash.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/delta/actions/action_json.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/platform/arithmetic.hpp"

namespace lakekit::detail::delta {

inline constexpr std::string_view commit_opening = R"({"commitInfo":{"lakekitXxh3":")";
inline constexpr size_t seal_digits = 16;

inline std::string seal_for(std::string_view opening, std::string_view rest) {
  const uint64_t big_endian = byte_swap64(xxh3(as_bytes(rest)));
  return concat(opening, to_hex({reinterpret_cast<const uint8_t*>(&big_endian), sizeof big_endian}));
}

LAKEKIT_INLINE std::string begin_sealed(std::string_view opening) {
  return std::string(opening).append(seal_digits, '0').append("\",");
}

LAKEKIT_INLINE void seal(std::string_view opening, std::string& text) {
  const size_t size = opening.size() + seal_digits;
  text.replace(0, size, seal_for(opening, std::string_view(text).substr(size)));
}

LAKEKIT_INLINE bool has_broken_seal(std::string_view opening, std::string_view text) {
  const size_t size = opening.size() + seal_digits;
  if (text.size() < size) return false;
  size_t differences = 0;
  for (size_t i = 0; i < opening.size(); ++i) differences += text[i] != opening[i];
  return differences <= 1 && !text.starts_with(seal_for(opening, text.substr(size)));
}

LAKEKIT_INLINE std::string encode_commit(const Actions& actions) {
  std::string info;
  append_action(info, "commitInfo", actions.info.value_or(CommitInfo{}));
  std::string text = begin_sealed(commit_opening);
  text.append(info, info.find('{', 1) + 1);
  if (actions.protocol) append_action(text, "protocol", *actions.protocol);
  if (actions.metadata) append_action(text, "metaData", *actions.metadata);
  for (const SetTransaction& transaction : actions.transactions) append_action(text, "txn", transaction);
  for (const DomainMetadata& domain : actions.domains) append_action(text, "domainMetadata", domain);
  for (const RemoveFile& remove : actions.removes) append_action(text, "remove", remove);
  for (const AddFile& add : actions.adds) append_action(text, "add", add);
  for (const CdcFile& cdc : actions.cdcs) append_action(text, "cdc", cdc);
  seal(commit_opening, text);
  return text;
}

LAKEKIT_INLINE Result<Actions> decode_commit(std::string_view text) {
  if (has_broken_seal(commit_opening, text)) {
    return fail(Errc::corrupt, "the commit is torn or damaged: its checksum does not match");
  }
  json::Reader reader(text);
  if (reader.at_end()) return fail(Errc::corrupt, "the commit is empty");
  Actions actions;
  while (!reader.at_end()) {
    reader.enter_object();
    for (std::string_view name; reader.next_key(name);) read_action(reader, name, actions);
  }
  if (reader.failed()) {
    const std::string_view before = text.substr(0, reader.position());
    return fail(Errc::corrupt, "the commit is torn or damaged at line ",
                std::count(before.begin(), before.end(), '\n') + 1, ": ", reader.fault());
  }
  return actions;
}

LAKEKIT_INLINE bool undo_flipped_bit(std::string_view opening, std::string& text) {
  constexpr size_t longest = 64 << 10;  // the time grows with the square
  const size_t size = opening.size() + seal_digits;
  if (text.size() > longest || !has_broken_seal(opening, text)) return false;
  const std::string_view rest = std::string_view(text).substr(size);
  const std::string start = seal_for(opening, rest);
  int flipped = 0;
  for (size_t i = 0; i < size; ++i) flipped += std::popcount(static_cast<uint8_t>(start[i] ^ text[i]));
  if (flipped == 1) {
    text.replace(0, size, start);
    return true;
  }
  uint64_t sealed = 0;
  for (size_t i = opening.size(); i < size; ++i) sealed = sealed << 4 | static_cast<uint8_t>(hex_digit(text[i]));
  for (size_t bit = 8 * size; bit < 8 * text.size(); ++bit) {
    const auto flip = [&] { text[bit / 8] = static_cast<char>(text[bit / 8] ^ 1 << bit % 8); };
    flip();
    if (xxh3(as_bytes(rest)) == sealed) return text.starts_with(opening);
    flip();
  }
  return false;
}

LAKEKIT_INLINE bool undo_flipped_bit(std::string& text) {
  return undo_flipped_bit(commit_opening, text);
}

inline constexpr size_t commit_head_size = 4096;

LAKEKIT_INLINE uint64_t commit_fingerprint(Bytes commit) {
  return xxh3(commit.first(std::min(commit.size(), commit_head_size))) | 1;
}

LAKEKIT_INLINE int64_t stated_time(const Actions& actions) {
  if (!actions.info) return 0;
  return to_millis(from_millis(actions.info->in_commit_timestamp.value_or(actions.info->timestamp.value_or(0))));
}

LAKEKIT_INLINE Result<CommitHead> read_commit_head(const TableLocation& table, Version version) {
  const auto file = table.storage->open(table.commit_path(version));
  if (!file) return file.error().code() == Errc::not_found ? Result<CommitHead>(CommitHead{}) : file.error();
  Buffer head;
  LAKEKIT_CHECK((*file)->read(0, std::min<uint64_t>((*file)->size(), commit_head_size), head));
  Actions actions;
  if (head.size() < (*file)->size() || !has_broken_seal(commit_opening, head.text())) {
    json::Reader reader(head.text());
    reader.enter_object();
    if (std::string_view name; reader.next_key(name) && name == "commitInfo") read_action(reader, name, actions);
  }
  return CommitHead{commit_fingerprint(head.bytes()), stated_time(actions)};
}

LAKEKIT_INLINE Result<Actions> read_actions(Storage& storage, const std::string& path, uint64_t* hash) {
  LAKEKIT_TRY(const Buffer bytes, storage.read(path));
  if (hash) *hash = commit_fingerprint(bytes.bytes());
  Result<Actions> actions = decode_commit(bytes.text());
  if (!actions)
    return fail(Errc::corrupt, path, ": ", actions.error().message(), "; run `lakekit verify` for a remedy");
  return actions;
}

LAKEKIT_INLINE Result<Actions> read_commit(const TableLocation& table, Version version) {
  return read_actions(*table.storage, table.commit_path(version));
}

}  // namespace lakekit::detail::delta
