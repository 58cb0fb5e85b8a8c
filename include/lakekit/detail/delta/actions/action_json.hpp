// Actions to and from JSON.
#pragma once

#include <string>
#include <string_view>

#include "lakekit/detail/codec/json/reader.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/delta/actions/actions.hpp"

namespace lakekit::detail::delta {

/// Reads the value of the action called `name` into `actions`, or skips one that is unknown. Faults stay in `reader`.
void read_action(json::Reader& reader, std::string_view name, Actions& actions);

/// Each writes the action's value, an object.
void write_action(json::Writer& writer, const CommitInfo& info);
void write_action(json::Writer& writer, const Protocol& protocol);
void write_action(json::Writer& writer, const Metadata& metadata);
void write_action(json::Writer& writer, const SetTransaction& transaction);
void write_action(json::Writer& writer, const DomainMetadata& domain);
void write_action(json::Writer& writer, const AddFile& add);
void write_action(json::Writer& writer, const RemoveFile& remove);
void write_action(json::Writer& writer, const CdcFile& cdc);

/// Appends `{"name":{...}}` and a newline.
template <class Action>
void append_action(std::string& out, std::string_view name, const Action& action) {
  json::Writer writer(out);
  write_action(writer.begin_object().key(name), action);
  writer.end_object();
  out += '\n';
}

}  // namespace lakekit::detail::delta
