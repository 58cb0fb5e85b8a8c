// Writing and loading the statistics index.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/data/builder.hpp"
#include "lakekit/detail/codec/compression/compression.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/delta/log/commit_file.hpp"
#include "lakekit/detail/snapshot/files/file_block.hpp"
#include "lakekit/detail/snapshot/index/index.hpp"
#include "lakekit/detail/snapshot/index/statistics_index.hpp"

namespace lakekit::detail::index {

inline Result<std::string> encode_table_section(const snapshot::SnapshotState& state, Compressor& compressor) {
  delta::Actions actions{.protocol = state.definition->protocol, .metadata = state.definition->metadata};
  for (const auto& [name, transaction] : *state.transactions) actions.transactions.push_back(transaction);
  for (const auto& [name, domain] : *state.domains) actions.domains.push_back(domain);
  std::string section;
  append_signed(section, state.timestamp);
  append_varint(section, state.commit_hash);
  LAKEKIT_CHECK(append_compressed(section, delta::encode_commit(actions), compressor));
  return section;
}

inline Status add_file_blocks(const snapshot::SnapshotState& state, Compressor& compressor, ContainerWriter& writer) {
  constexpr size_t rows_at_once = 64;
  const size_t most_bytes = memory_share(size_t{8} << 20, 32);
  ColumnBuilder pending(snapshot::add_type());
  const auto flush = [&]() -> Status {
    LAKEKIT_TRY(const Column adds, pending.finish());
    if (adds.length == 0) return {};
    LAKEKIT_TRY(const std::string block, encode_file_block(adds, state.definition, compressor));
    return writer.add(block);
  };
  for (const snapshot::FileList::Segment& segment : state.files.segments()) {
    LAKEKIT_TRY(const Column adds, segment.live_adds());
    for (size_t done = 0, count = 0; done < adds.length; done += count) {
      count = std::min({rows_at_once, adds.length - done, block_files - pending.size()});
      pending.append_rows(adds, done, count);
      if (pending.size() == block_files || pending.byte_size() >= most_bytes) LAKEKIT_CHECK(flush());
    }
  }
  return flush();
}

LAKEKIT_INLINE Result<uint64_t> write_statistics_index(const Snapshot& snapshot, Durability durability) {
  const snapshot::SnapshotState& state = snapshot.state();
  // In this order, a table that is replaced meanwhile cannot lend its anchor to the old files.
  Result<Anchor> anchor = anchor_at(state.location, state.version);
  if (!anchor && anchor.error().code() != Errc::not_found) return anchor.error();
  LAKEKIT_TRY(const bool is_current, delta::is_anchored(snapshot.state()));
  if (!anchor || !is_current) {
    return fail(Errc::not_found, state.location.path, ": the commit of version ", state.version,
                " is gone or has changed, so no index can be tied to it; index a later version");
  }
  ContainerWriter writer;
  Compressor compressor;
  LAKEKIT_CHECK(writer.open(state.location, statistics_index, state.version, *anchor, durability));
  LAKEKIT_TRY(const std::string table, encode_table_section(state, compressor));
  LAKEKIT_CHECK(writer.add(table));
  LAKEKIT_CHECK(add_file_blocks(state, compressor, writer));
  return writer.close();
}

LAKEKIT_INLINE Result<snapshot::SnapshotState> decode_statistics_index(const Container& container) {
  Status status;
  Input in(container.sections[0].bytes(), status);
  snapshot::SnapshotState state;
  state.version = container.anchor.version;
  state.timestamp = in.signed_number();
  state.commit_hash = in.number();
  Decompressor decompressor;
  LAKEKIT_TRY(const Buffer text, in.compressed(decompressor));
  LAKEKIT_TRY(delta::Actions actions, delta::decode_commit(text.text()));
  if (!actions.protocol || !actions.metadata) return damage();
  LAKEKIT_TRY(state.definition, delta::define_table(*std::move(actions.protocol), *std::move(actions.metadata)));
  auto transactions = std::make_shared<delta::TransactionMap>();
  for (const delta::SetTransaction& transaction : actions.transactions)
    (*transactions)[transaction.app_id] = transaction;
  state.transactions = std::move(transactions);
  auto domains = std::make_shared<delta::DomainMap>();
  for (const delta::DomainMetadata& domain : actions.domains) (*domains)[domain.domain] = domain;
  state.domains = std::move(domains);
  for (const Buffer& section : std::span(container.sections).subspan(1)) {
    auto block = std::make_shared<FileBlock>();
    LAKEKIT_CHECK(block->open(section, state.definition));
    state.files.append(std::move(block));
  }
  return state;
}

LAKEKIT_INLINE std::optional<snapshot::SnapshotState> load_state(const delta::TableLocation& table, Version at_least,
                                                                 Version at_most) {
  const Result<std::vector<Version>> versions = list_files(table, statistics_index);
  for (size_t i = versions ? versions->size() : 0; i-- > 0;) {
    const Version version = (*versions)[i];
    if (version < at_least || version > at_most) continue;
    const std::optional<Container> container = read_container(table, statistics_index, version);
    if (!container || container->anchor.version != version) continue;
    Result<snapshot::SnapshotState> state = decode_statistics_index(*container);
    if (!state) continue;
    state->location = table;
    return *std::move(state);
  }
  return std::nullopt;
}

}  // namespace lakekit::detail::index
