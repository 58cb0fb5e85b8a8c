// Debezium's change events, rewritten as plain JSON rows.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/text/input.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/input/changelog/connect.hpp"
#include "lakekit/detail/input/changelog/event.hpp"
#include "lakekit/detail/input/input.hpp"
#include "lakekit/detail/input/jsonl/source.hpp"

namespace lakekit {
namespace detail::debezium {

inline constexpr std::string_view op_column = "_op";

/// What the files of one stream have in common.
struct Stream {
  std::string ordering;
  std::vector<std::string> source_tables;
  SentColumns sent = {};
  std::string first_table = {};
  std::set<std::string, std::less<>> guesses_told = {};
};

/// Oracle's `source.scn` is digits in a string, and as text 99 would come after 100.
inline std::string_view as_position(std::string_view value) {
  if (!value.starts_with('"')) return value;
  const std::string_view digits = value.substr(1, value.size() - 2);
  const bool is_number = !digits.empty() && digits[0] != '0' && std::all_of(digits.begin(), digits.end(), is_digit);
  return is_number ? digits : value;
}

class Source final : public jsonl::Source {
 public:
  Source(input::Window window, const InputOptions& options, std::shared_ptr<Stream> stream)
      : jsonl::Source(std::move(window), without_partial(options)),
        stream_(std::move(stream)),
        ordering_(stream_->ordering),
        partial_(options.partial) {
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

  // An event is read in the light of those before it.
  size_t foresee(std::string_view) const override { return 0; }

  void declare_column(std::string_view name, const Type& type) {
    if (root_.find(name)) return;
    input::Target target = input::target_of(options_, name);
    const bool steers = name == op_column || name == input::unchanged_column;
    if (steers || !target.evidence.declared) target.evidence.declared = type;
    root_.add(jsonl::Shape::of(target));
  }

  bool settle() override {
    const auto is_known = [](const auto& column) { return !column.second.known().empty(); };
    const auto known = static_cast<size_t>(std::count_if(stream_->sent.begin(), stream_->sent.end(), is_known));
    return std::exchange(known_, known) != known;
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
        remember(coding, input::target_of(options_, coding.name).name, stream_->sent);
        codings_[coding.name] = coding;
      }
    }
    return {};
  }

  /// Without a schema, the table's type says what an encoded value must be.
  const Coding& coding_for(std::string_view key) {
    auto found = codings_.find(key);
    if (found != codings_.end()) return found->second;
    if (codings_.size() > input::max_columns) codings_.clear();
    const input::Target target = input::target_of(options_, key);
    return codings_[std::string(key)] =
               coding_for_type(target.evidence.declared.value_or(Type()), target.name, stream_->sent);
  }

  /// Writes the member `key_`.
  Status write_member(json::Writer& writer, std::string_view value) {
    PlainWriter plain{.out = writer.key(key_), .only_learning = is_observing()};
    const Coding& coding = coding_for(key_);
    const Status written = plain.write(value, coding);
    may_widen_ = plain.in_doubt;
    if (!written) return written.error().at("column ", quote(key_));
    if (is_observing()) return {};
    const auto said = [&](std::string_view line) {
      return concat(window_.place(record_), ", column ", quote(key_), ": ", line);
    };
    if (!plain.remark.empty()) remark(key_, said(plain.remark));
    const SentAs* sent = coding.sent && coding.type.is_timestamp() ? &coding.sent->second : nullptr;
    if (sent && sent->basis() == SentAs::Basis::values && !sent->known().empty() &&
        !stream_->guesses_told.contains(key_)) {
      stream_->guesses_told.insert(key_);
      remark(key_, said(concat("numbers such as ", sent->witness(), " are taken to count ", sent->known(),
                               "; --sent-as sets the unit")));
    }
    return {};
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
      LAKEKIT_CHECK(write_member(writer, value));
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
  }

  /// False for an event of a table that was not chosen.
  Result<bool> is_wanted(const Event& event) {
    const std::string table = event.source.empty() ? "" : source_table_of(event);
    if (table.empty()) return true;
    if (!stream_->source_tables.empty()) return is_chosen(table, stream_->source_tables);
    if (stream_->first_table.empty()) stream_->first_table = table;
    if (table == stream_->first_table) return true;
    return fail(Errc::invalid_argument, "this event is of the table ", quote(table), ", and an earlier one of ",
                quote(stream_->first_table), "; choose with --source-table, which can be repeated, or be a pattern");
  }

  void write_position(json::Writer& writer, const Event& event) const {
    if (ordering_.empty()) return;
    const std::string_view value = member_at(event.body, ordering_);
    if (!value.empty()) {
      writer.key(ordering_).raw(as_position(value));
    } else if (event.op == "r" && ordering_.starts_with("source.")) {
      writer.key(ordering_).integer(0);  // a row of an incremental snapshot gives way to every change
    }
  }

  /// Debezium sends a new key as a delete and a create, but only if the table's key is the source's.
  bool changes_key(const Event& event) const {
    if (event.op != "u" || event.before.empty()) return false;
    bool changes = false;
    for (const std::string& column : options_.key) {
      const std::string_view before = member_named(event.before, column), after = member_named(event.after, column);
      if (before.empty() || after.empty() || is_placeholder(before) || is_placeholder(after)) return false;
      changes |= before != after;
    }
    return changes;
  }

  Status write_old_key(const Event& event) {
    old_key_row_.clear();
    json::Writer writer(old_key_row_);
    writer.begin_object();
    for (const std::string& column : options_.key) {
      key_ = column;
      LAKEKIT_CHECK(write_member(writer, member_named(event.before, column)));
    }
    key_ = ordering_;
    const std::string_view position = member_named(event.after, ordering_);
    if (position.empty()) {
      write_position(writer, event);
    } else if (!input::target_of(options_, ordering_).evidence.key) {
      LAKEKIT_CHECK(write_member(writer, position));
    }
    writer.key(op_column).string("D").end_object();
    return {};
  }

  Result<std::string_view> row_of(std::string_view record) override {
    record_ = record.data();
    has_next_row_ = false;
    unchanged_.clear();
    given_.clear();
    LAKEKIT_TRY(const Event event, read_event(record, images_));
    if (event.is_tombstone || event.op == "m") return std::string_view();  // `m` is a message, and no change
    const size_t kind = event.op.size() == 1 ? std::string_view("crudt").find(event.op[0]) : std::string_view::npos;
    if (kind == std::string_view::npos) {
      return fail(Errc::invalid_data, "not a Debezium event: \"op\" must be c, r, u, d or t, and is ",
                  event.op.empty() ? "missing" : quote(event.op));
    }
    LAKEKIT_TRY(const bool wanted, is_wanted(event));
    if (!wanted && !is_observing()) count_skipped(record_, "of other source tables");
    if (!wanted) return std::string_view();
    char op = "IIUDT"[kind];
    const std::string_view image = op == 'T' ? "{}" : op == 'D' ? event.before : event.after;
    if (image.empty()) return fail(Errc::invalid_data, "the event has no \"", op == 'D' ? "before" : "after", "\" row");
    LAKEKIT_CHECK(read_schema(event.schema));

    row_.clear();
    json::Writer writer(row_);
    LAKEKIT_TRY(const bool has_ordering, write_image(writer.begin_object(), image));
    if (!has_ordering) write_position(writer, event);
    has_next_row_ = changes_key(event);
    // A row that is really new has all its values.
    if (!unchanged_.empty() && (event.op == "c" || has_next_row_)) op = 'K';
    writer.key(op_column).string({&op, 1});
    write_unchanged(writer, op != 'D' && op != 'T');
    writer.end_object();
    if (has_next_row_) LAKEKIT_CHECK(write_old_key(event));
    return std::string_view(has_next_row_ ? old_key_row_ : row_);
  }

  std::string_view next_row() override { return std::exchange(has_next_row_, false) ? row_ : std::string_view(); }

  std::shared_ptr<Stream> stream_;
  std::string ordering_;
  bool partial_;
  size_t known_ = 0;
  const char* record_ = nullptr;
  bool has_next_row_ = false;
  std::string old_key_row_;
  std::string schema_text_;
  std::map<std::string, Coding, std::less<>> codings_;
  json::Reader images_;
  std::string key_;
  std::string row_;
  std::vector<std::string> given_;
  std::vector<std::string> unchanged_;
};

/// The events of all the files. The metadata of its columns says how they are sent, as far as that is known.
class Events final : public BatchSource {
 public:
  Events(std::unique_ptr<BatchSource> rows, std::shared_ptr<const Stream> stream)
      : rows_(std::move(rows)), stream_(std::move(stream)), schema_(with_sent_as(rows_->schema(), stream_->sent)) {}

  const Schema& schema() const override { return schema_; }
  std::string place_of(size_t row) const override { return rows_->place_of(row); }

  Result<const Batch*> next() override {
    Result<const Batch*> batch = rows_->next();
    const Schema latest = with_sent_as(rows_->schema(), stream_->sent);
    const auto same = [](const Field& a, const Field& b) { return a == b && a.metadata == b.metadata; };
    if (!std::equal(latest.fields().begin(), latest.fields().end(), schema_.fields().begin(), schema_.fields().end(),
                    same))
      schema_ = latest;
    return batch;
  }

 private:
  std::unique_ptr<BatchSource> rows_;
  std::shared_ptr<const Stream> stream_;
  Schema schema_;
};

/// A unit also says that a column without a type is a timestamp.
inline Status declare_sent_as(const std::string& path, std::string way, InputOptions& options, SentColumns& columns) {
  const bool is_unit = way == "s" || way == "ms" || way == "us" || way == "ns";
  if (!is_unit && way != "text" && way != "base64" && !(way.starts_with("base64:") && parse_int(way.substr(7)))) {
    return fail(Errc::invalid_argument, "column ", quote(path), " cannot be sent as ", quote(way),
                "; choose s, ms, us or ns for a timestamp, and base64 or text for a decimal");
  }
  const input::Target target = input::target_of(options, path);
  const std::optional<Type>& type = target.evidence.declared;
  const bool is_inner = !type && input::target_of(options, path.substr(0, path.find('.'))).evidence.declared;
  if (!type && !is_inner && is_unit) {
    std::vector<Field> types(options.types.fields().begin(), options.types.fields().end());
    types.push_back({path, TypeId::timestamp});
    options.types = std::move(types);
  } else if (!is_inner && (!type || (!type->is_nested() && type->is_timestamp() != is_unit))) {
    return fail(Errc::invalid_argument, "column ", quote(path), " is sent as ", way,
                ", so it needs a type to match: ", input::type_flag(path, is_unit ? "timestamp" : "decimal(12,2)"));
  }
  if (way == "base64" && type && type->id() == TypeId::decimal) way = concat(way, ':', type->scale());
  columns[target.name].declare(std::move(way), SentAs::Basis::caller);
  return {};
}

}  // namespace detail::debezium

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths,
                                                                  std::string_view ordering,
                                                                  const InputOptions& options,
                                                                  const DebeziumOptions& events) {
  using namespace detail::debezium;
  const auto stream = std::make_shared<Stream>(
      Stream{std::string(ordering), events.source_tables, remembered_in(options.schema.value_or(Schema()))});
  InputOptions reading = options;
  for (const auto& [path, way] : events.sent_as) LAKEKIT_CHECK(declare_sent_as(path, way, reading, stream->sent));
  const auto open_text = [&stream](detail::input::Window window, const InputOptions& own) {
    return std::make_unique<Source>(std::move(window), own, stream);
  };
  LAKEKIT_TRY(auto rows, detail::input::open_all(paths, reading, {.text = open_text}));
  return std::make_unique<Events>(std::move(rows), stream);
}

LAKEKIT_INLINE Result<std::unique_ptr<BatchSource>> open_debezium(std::span<const std::string> paths,
                                                                  std::string_view ordering,
                                                                  const InputOptions& options) {
  return open_debezium(paths, ordering, options, {});
}

}  // namespace lakekit
