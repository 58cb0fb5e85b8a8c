#include "cli/input_flags.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "cli/system/system.hpp"
#include "lakekit/detail/core/strings.hpp"

namespace lakekit::cli {
namespace {

/// The file of `--rejects`: each row as it was, so that it can be mended and loaded.
class Rejects {
 public:
  explicit Rejects(Call& call) : call_(call), path_(call.text("rejects")) {}
  Rejects(Rejects&&) = delete;

  ~Rejects() {
    if (file_) std::fclose(file_);
    if (count_ != 0)
      call_.remark(detail::concat(count_, count_ == 1 ? " rejected row is" : " rejected rows are", " in ", path_));
  }

  Status open() {
    const auto is_own = [this](const std::string& operand) { return is_same_file(path_, operand); };
    if (std::any_of(call_.operands().begin(), call_.operands().end(), is_own)) {
      return call_.misuse("--rejects would overwrite ", detail::quote(path_), ", which is being read");
    }
    file_ = create_file(path_);
    return file_ ? Status() : failure();
  }

  Status add(std::string_view row, const Error& reason) {
    constexpr uint64_t most_reasons = 10;
    if (count_++ < most_reasons) {
      const std::string& message = reason.message();
      call_.remark("rejected " +
                   message.substr(0, message.find("--rejects") == message.npos ? message.npos : message.rfind("; ")));
    }
    // The rows around it may be committed at any moment.
    const bool written = std::fwrite(row.data(), 1, row.size(), file_) == row.size() &&
                         std::fputc('\n', file_) != EOF && std::fflush(file_) == 0;
    return written ? Status() : failure();
  }

 private:
  Error failure() const { return detail::fail(Errc::io, path_, ": cannot write: ", std::strerror(errno)); }

  Call& call_;
  std::string path_;
  std::FILE* file_ = nullptr;
  uint64_t count_ = 0;
};

Status read_dialect(Call& call, InputOptions& options) {
  if (call.has("delimiter")) {
    const std::string delimiter = call.text("delimiter");
    const bool is_tab = delimiter == "tab" || delimiter == "\\t";
    if (!is_tab && (delimiter.size() != 1 || delimiter.find_first_of("\"\r\n") == 0)) {
      return call.misuse("--delimiter takes tab, or one ASCII character that is no quote or line end");
    }
    options.delimiter = is_tab ? '\t' : delimiter[0];
  }
  if (call.has("quote")) {
    const std::string quote = call.text("quote");
    if (quote != "none" && (quote.size() != 1 || quote[0] <= ' ' || quote[0] == options.delimiter)) {
      return call.misuse("--quote takes none, or one ASCII character that is not the delimiter");
    }
    options.quote = quote == "none" ? '\0' : quote[0];
  }
  options.backslash_escapes = call.has("escape");
  // For rewrite, `COL=NAME` is the encoding of a column that it writes.
  for (const std::string& encoding : call.texts("encoding")) {
    if (encoding.find('=') != std::string::npos) continue;
    if (const auto known = system_decoder(encoding); !known)
      return call.misuse("--encoding: ", known.error().message());
    options.decoder = [encoding] { return system_decoder(encoding); };
  }
  return {};
}

Status read_types(Call& call, InputOptions& options) {
  options.all_text = call.has("all-text");
  if (call.has("decimal-mark")) options.decimal_mark = call.text("decimal-mark")[0];
  if (call.has("date-order")) {
    options.date_order = call.text("date-order") == "dmy" ? DateOrder::day_first : DateOrder::month_first;
  }
  if (!call.has("type")) return {};
  const Result<Schema> types = Schema::parse(detail::join(call.texts("type"), ", "));
  if (!types) return call.misuse("--type: ", types.error().message());
  options.types = *types;
  return {};
}

}  // namespace

std::vector<Flag> with_input_flags(std::vector<Flag> flags) {
  static constexpr Flag input_flags[] = {
      {"input-format", Kind::choice, "csv|tsv|jsonl|parquet", "if not as detected"},
      {"encoding", Kind::text, "NAME", "of the text, as iconv names it, if not UTF-8 or UTF-16"},
      {"delimiter", Kind::text, "CHAR", "between the fields of a CSV file; tab is a tab"},
      {"quote", Kind::text, "CHAR|none", "around a field; \" by default"},
      {"escape", Kind::choice, "backslash", "read \\t, \\n, \\\" and \\N as MySQL and PostgreSQL write them"},
      {"no-header", Kind::toggle, "", "the first line is data"},
      {"skip-lines", Kind::number, "N", "lines above the header"},
      {"null", Kind::texts, "TEXT", "a field that means null"},
      {"type", Kind::texts, "'COL TYPE'", "the type of one column of the input"},
      {"all-text", Kind::toggle, "", "infer no types: a column is a string unless it has another"},
      {"decimal-mark", Kind::choice, ".|,", "if not as detected"},
      {"date-order", Kind::choice, "dmy|mdy", "how to read 01/02/2024"},
      {"rejects", Kind::text, "FILE", "write the rows that cannot be read there, and go on"},
  };
  for (const Flag& flag : input_flags) {
    const auto replaces = [&flag](const Flag& own) { return own.name == flag.name; };
    if (std::none_of(flags.begin(), flags.end(), replaces)) flags.push_back(flag);
  }
  return flags;
}

Result<InputOptions> input_options(Call& call) {
  if (std::count(call.operands().begin(), call.operands().end(), "-") > 1) {
    return call.misuse("standard input can be read only once");
  }
  InputOptions options = {.widen = !call.has("commit-every"),
                          .header = !call.has("no-header"),
                          .skip_lines = call.number("skip-lines"),
                          .nulls = call.texts("null"),
                          .resources = call.resources()};
  const std::pair<const char*, InputFormat> formats[] = {{"csv", InputFormat::csv},
                                                         {"tsv", InputFormat::tsv},
                                                         {"jsonl", InputFormat::jsonl},
                                                         {"parquet", InputFormat::parquet}};
  for (const auto& [name, format] : formats) {
    if (call.text("input-format") == name) options.format = format;
  }
  LAKEKIT_CHECK(read_dialect(call, options));
  LAKEKIT_CHECK(read_types(call, options));
  options.on_remark = [&call](std::string_view line) { call.remark(line); };
  if (!call.has("rejects")) return options;
  const auto rejects = std::make_shared<Rejects>(call);
  LAKEKIT_CHECK(rejects->open());
  options.on_reject = [rejects](std::string_view row, const Error& reason) { return rejects->add(row, reason); };
  return options;
}

}  // namespace lakekit::cli
