#include "conformance/runner.hpp"

#include <algorithm>

#include "conformance/own_vectors.hpp"
#include "conformance/process.hpp"
#include "lakekit/api/storage/storage.hpp"
#include "lakekit/detail/codec/json/writer.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/data/format/value_text.hpp"
#include "lakekit/detail/input/variant/variant.hpp"

namespace lakekit::conformance {
namespace {

using detail::concat;
using detail::fail;

Result<Rows> read_lines(const std::string& path) {
  LAKEKIT_TRY(const Buffer content, local_storage()->read(path));
  Result<Rows> rows = parse_lines(content.text());
  if (!rows) return rows.error().at(path);
  return rows;
}

// Equal values have equal text, however the reader spelled them and ordered a map. -0.0 and 0.0 differ.
std::string canonical(const Value& value) {
  if (value.is_null()) return "null";
  if (value.type().id() == TypeId::variant) {
    std::string text;
    return detail::variant::append_json(text, value.children()[0].bytes(), value.children()[1].bytes()) ? text : "?";
  }
  if (!value.type().is_nested()) {
    const std::string text = detail::to_text(value);
    if (value.type().id() == TypeId::string) return detail::json::quoted(text);
    return value.bytes().empty() ? text : detail::to_hex(detail::as_bytes(value.bytes()));
  }
  std::vector<std::string> parts;
  for (const Value& child : value.children()) parts.push_back(canonical(child));
  if (value.type().id() == TypeId::map) std::sort(parts.begin(), parts.end());
  return concat('[', detail::join(parts, ", "), ']');
}

Result<std::vector<std::string>> canonical(const Rows& rows, const Schema& schema, bool ordered) {
  std::vector<std::string> lines;
  for (Json row : rows) {
    // It may come from the time of a file, which the suite does not set.
    std::erase_if(row.children, [](const Json& cell) { return cell.key == "_commit_timestamp"; });
    const auto same_name = [](const Json& cell, const Field& field) { return cell.key == field.name; };
    if (!std::equal(row.children.begin(), row.children.end(), schema.fields().begin(), schema.fields().end(),
                    same_name)) {
      return fail(Errc::invalid_data, detail::quote(row.to_json()), " does not have the columns ", schema.to_string());
    }
    LAKEKIT_TRY(const Value value, to_value(row, schema.as_type()));
    lines.push_back(canonical(value));
  }
  if (!ordered) std::sort(lines.begin(), lines.end());
  return lines;
}

Status compare_rows(const std::vector<std::string>& wanted, std::string_view output, const Schema& schema,
                    bool ordered) {
  LAKEKIT_TRY(const Rows rows, parse_lines(output));
  LAKEKIT_TRY(const std::vector<std::string> got, canonical(rows, schema, ordered));
  if (got.size() != wanted.size()) {
    return fail(Errc::invalid_data, "expected ", wanted.size(), " rows, got ", got.size());
  }
  const auto [expected, found] = std::mismatch(wanted.begin(), wanted.end(), got.begin());
  if (expected == wanted.end()) return {};
  return fail(Errc::invalid_data, "expected ", *expected, ", got ", *found);
}

Result<Answer> ask(const std::string& folder, const Check& check, const RunOptions& options) {
  const std::string path = concat(folder, '/', check.path);
  if (options.reader.empty() && check.verb == "vectors") {
    LAKEKIT_TRY(const Rows questions, read_lines(path));
    LAKEKIT_TRY(std::string output, answer_vectors(questions));
    return Answer{.output = std::move(output)};
  }
  std::vector<std::string> arguments = {check.verb, path};
  arguments.insert(arguments.end(), check.flags.begin(), check.flags.end());
  arguments.insert(arguments.end(), {"--format", "jsonl"});
  if (!options.reader.empty()) return run_command(options.reader, arguments, options.timeout);
  LAKEKIT_TRY(Answer answer, run_command(own_program(), arguments, options.timeout));
  // The refusal of a codec that this build lacks names the opt-in.
  if (answer.errors.find("LAKEKIT_WITH_") != std::string::npos) answer.exit_code = exit_not_claimed;
  return answer;
}

Result<Outcome> judge(const std::string& folder, const Check& check, const Answer& answer) {
  const auto failed = [&check](const std::string& reason) { return Outcome{check, Verdict::failed, reason}; };
  if (!answer.fault.empty()) return failed(answer.fault);
  if (answer.exit_code == exit_not_claimed) return Outcome{check, Verdict::skipped, last_line(answer.errors)};
  if (answer.exit_code == 0 && check.expected.empty()) return failed("it was read, and must be refused");
  if (answer.exit_code != (check.expected.empty() ? 1 : 0)) {
    return failed(concat("exit code ", answer.exit_code, ": ", last_line(answer.errors)));
  }
  if (!check.expected.empty()) {
    LAKEKIT_TRY(const Schema schema, Schema::parse(check.schema));
    LAKEKIT_TRY(const Rows rows, read_lines(concat(folder, '/', check.expected)));
    LAKEKIT_TRY(const std::string difference, difference_of(rows, answer.output, schema, check.ordered));
    if (!difference.empty()) return failed(difference);
  }
  return Outcome{check, Verdict::passed, ""};
}

}  // namespace

std::string last_line(std::string_view text) {
  text = detail::trim(text);
  return std::string(text.substr(text.rfind('\n') + 1, 300));
}

Result<Answer> run_command(const std::string& command, const std::vector<std::string>& arguments, Duration timeout) {
  LAKEKIT_TRY(Answer answer, run_process(command, arguments, timeout));
  if (answer.exit_code != 126 && answer.exit_code != 127) return answer;
  return fail(Errc::not_found, "cannot run ", detail::quote(command), ": ", last_line(answer.errors));
}

Result<std::string> difference_of(const Rows& wanted, std::string_view output, const Schema& schema, bool ordered) {
  LAKEKIT_TRY(const std::vector<std::string> lines, canonical(wanted, schema, ordered));
  const Status same = compare_rows(lines, output, schema, ordered);
  return same ? std::string() : same.error().message();
}

Result<std::vector<Outcome>> run_suite(const std::string& folder, const RunOptions& options) {
  const std::string list = concat(folder, '/', checks_file);
  LAKEKIT_TRY(const auto present, local_storage()->stat(list));
  if (!present) return fail(Errc::not_found, folder, ": there is no suite here; make one with 'conformance generate'");
  LAKEKIT_TRY(const Rows lines, read_lines(list));
  std::vector<Outcome> outcomes;
  for (const Json& line : lines) {
    Result<Check> check = Check::from_json(line);
    if (!check) return check.error().at(list);
    if (!check->name.starts_with(options.only) && !check->feature.starts_with(options.only)) continue;
    LAKEKIT_TRY(const Answer answer, ask(folder, *check, options));
    Result<Outcome> outcome = judge(folder, *check, answer);
    if (!outcome) return outcome.error().at(list, ", check ", check->name);
    outcomes.push_back(*std::move(outcome));
  }
  if (outcomes.empty()) return fail(Errc::not_found, list, ": no check starts with ", detail::quote(options.only));
  return outcomes;
}

}  // namespace lakekit::conformance
