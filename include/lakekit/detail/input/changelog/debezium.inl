// Debezium's change events, rewritten as plain JSON rows.
#pragma once

#include <algorithm>
#include <map>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/text/input.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/changelog/connect.hpp"
#include "lakekit/detail/input/jsonl/source.hpp"

namespace lakekit {
namespace detail::debezium {

inline constexpr std::string_view op_column = "_op";

/// The members of an event, as JSON text; empty where one is missing or null.
struct Event {
  std::string_view schema = {};
  std::string_view body = {};
  std::string_view before = {};
  std::string_view after = {};
  std::string op = {};
  bool is_tombstone = false;
};

inline void read_members(json::Reader& reader, std::string_view record, Event& event, bool outermost) {
  reader.peek();
  const size_t start = reader.position();
  event.is_tombstone = reader.take_null();
  if (event.is_tombstone) return;
  reader.enter_object();
  for (std::string_view key; reader.next_key(key);) {
    if (key == "payload" && outermost) {
      read_members(reader, record, event, false);
    } else if (reader.take_null()) {
      continue;
    } else if (key == "op") {
      event.op = reader.string();
    } else {
      std::string_view* member = key == "before"                ? &event.before
                                 : key == "after"               ? &event.after
                                 : key == "schema" && outermost ? &event.schema
                                                                : nullptr;
      const std::string_view text = reader.skip();
      if (member) *member = text;
    }
  }
  if (event.body.empty()) event.body = record.substr(start, reader.position() - start);
}

/// The JSON text at a dotted path in an object, or empty.
inline std::string_view member_at(std::string_view object, std::string_view path) {
  json::Reader reader(object);
  for (const std::string_view name : split(path, '.')) {
    reader.enter_object();
    for (std::string_view key;; reader.skip()) {
      if (!reader.next_key(key)) return {};
      if (key == name) break;
    }
  }
  return reader.take_null() ? std::string_view() : reader.skip();
}

/// Stands for a large value that did not change; in a binary column it is in base64, and in an array it is the element.
inline bool is_placeholder(std::string_view value) {
  if (value.starts_with('[') && value.size() < 64) value = trim(value.substr(1, value.size() - 2));
  return value == "\"__debezium_unavailable_value\"" || value == "\"X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==\"";
}

/// Oracle's `source.scn` is digits in a string, and as text 99 would come after 100.
inline std::string_view as_position(std::string_view value) {
  if (!value.starts_with('"')) return value;
  const std::string_view digits = value.substr(1, value.size() - 2);
  const bool is_number = !digits.empty() && digits[0] != '0' && std::all_of(digits.begin(), digits.end(), is_digit);
  return is_number ? digits : value;
}

class Source final : public jsonl::Source {
 public:
  Source(input::Window window, const InputOptions& options, std::string_view ordering)
      : jsonl::Source(std::move(window), without_partial(options)), ordering_(ordering), partial_(options.partial) {
    declare_column(op_column, TypeId::string);
    declare_column(input::unchanged_column, input::unchanged_field().type);
  }

 private:
  static InputOptions without_partial(InputOptions options) {
    options.partial = false;
    return options;
  }

  std::span<const std::string_view> trailing_columns() const override {
    static constexpr std::string_view names[] = {op_column, input::unchanged_column};
    return names;
  }

  void declare_column(std::string_view name, const Type& type) {
    if (!root_.find(name)) root_.add(jsonl::Shape::declared(std::string(name), type));
  }

  Status read_schema(std::string_view text) {
    if (text == schema_text_) return {};
    schema_text_ = text;
    codings_.clear();
    if (text.empty()) return {};
    LAKEKIT_TRY(const json::Node schema, json::parse(text, Errc::invalid_data));
    for (const json::Node& member : schema["fields"].children) {
      if (member["field"].text != "after" && member["field"].text != "before") continue;
      for (const json::Node& field : member["fields"].children) {
        LAKEKIT_TRY(Coding coding, coding_of(field));
        if (is_observing()) declare_column(coding.name, coding.type);
        codings_[coding.name] = coding;
      }
    }
    return {};
  }

  /// Without a schema, the table's type says what an encoded value must be.
  Coding& coding_for(std::string_view key) {
    auto found = codings_.find(key);
    if (found != codings_.end()) return found->second;
    if (codings_.size() > input::max_columns) codings_.clear();
    const auto index = options_.schema ? input::match_field(options_.schema->fields(), key) : std::nullopt;
    return codings_[std::string(key)] = guess_coding(index ? (*options_.schema)[*index].type : Type());
  }

  /// Writes the members of `image`. True if the ordering column is among them.
  Result<bool> write_image(json::Writer& writer, std::string_view image) {
    bool has_ordering = false;
    images_.reset(image);
    images_.enter_object();
    for (std::string_view name; images_.next_key(name);) {
      key_ = name;
      const std::string_view value = images_.skip();
      if (partial_) given_.push_back(key_);
      has_ordering |= equals_ignoring_case(key_, ordering_);
      if (is_placeholder(value)) {
        const jsonl::Shape* column = root_.find(key_);
        unchanged_.push_back(column ? column->name() : key_);
        writer.key(key_).null();
        continue;
      }
      const Status written = write_plain(writer.key(key_), value, coding_for(key_));
      if (!written) return written.error().at("column ", quote(key_));
    }
    if (images_.failed()) return fail(Errc::invalid_data, "the row is ", quote(image), ", and not a JSON object");
    return has_ordering;
  }

  void write_unchanged(json::Writer& writer, bool is_update) {
    if (partial_ && is_update) {
      for (const jsonl::Shape& column : root_.children()) {
        const auto is_column = [&](const std::string& key) { return root_.find(key) == &column; };
        if (column.name() == op_column || column.name() == input::unchanged_column || column.name() == ordering_) {
          continue;
        }
        if (std::none_of(given_.begin(), given_.end(), is_column)) unchanged_.push_back(column.name());
      }
    }
    if (!unchanged_.empty()) {
      writer.key(input::unchanged_column).begin_array();
      for (const std::string& name : unchanged_) writer.string(name);
      writer.end_array();
    }
    unchanged_.clear();
    given_.clear();
  }

  Result<std::string_view> row_of(std::string_view record) override {
    Event event;
    images_.reset(record);
    read_members(images_, record, event, true);
    if (!images_.finish()) return fail(Errc::invalid_data, "not a Debezium event: ", images_.fault());
    if (event.is_tombstone || event.op == "m") return std::string_view();  // `m` is a message, and no change
    const size_t kind = event.op.size() == 1 ? std::string_view("crudt").find(event.op[0]) : std::string_view::npos;
    if (kind == std::string_view::npos) {
      return fail(Errc::invalid_data, "not a Debezium event: \"op\" must be c, r, u, d or t, and is ",
                  event.op.empty() ? "missing" : quote(event.op));
    }
    const char op = "IIUDT"[kind];
    const std::string_view image = op == 'T' ? "{}" : op == 'D' ? event.before : event.after;
    if (image.empty()) return fail(Errc::invalid_data, "the event has no \"", op == 'D' ? "before" : "after", "\" row");
    LAKEKIT_CHECK(read_schema(event.schema));

    row_.clear();
    json::Writer writer(row_);
    LAKEKIT_TRY(const bool has_ordering, write_image(writer.begin_object(), image));
    if (!has_ordering && !ordering_.empty()) {
      const std::string_view value = member_at(event.body, ordering_);
      if (!value.empty()) writer.key(ordering_).raw(as_position(value));
    }
    writer.key(op_column).string({&op, 1});
    write_unchanged(writer, op == 'I' || op == 'U');
    writer.end_object();
    return std::string_view(row_);
  }

  std::string ordering_;
  bool partial_;
  std::string schema_text_;
  std::map<std::string, Coding, std::less<>> codings_;
  json::Reader images_;
  std::string key_;
  std::string row_;
  std::vector<std::string> given_;
  std::vector<std::string> unchanged_;
};

}  // namespace detail::debezium

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths,
                                                                  std::string_view ordering,
                                                                  const InputOptions& options) {
  return detail::input::open_all(paths, options, [&](detail::input::Window window) {
    return std::make_unique<detail::debezium::Source>(std::move(window), options, ordering);
  });
}

}  // namespace lakekit
