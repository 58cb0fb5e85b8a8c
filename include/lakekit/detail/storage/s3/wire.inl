// The text of the S3 protocol.
#pragma once

#include <chrono>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/sha256.hpp"
#include "lakekit/detail/storage/s3/wire.hpp"

namespace lakekit::detail::s3 {

/// `20130524T000000Z`.
inline std::string signing_time(Timestamp time) {
  using namespace std::chrono;
  const Date day = floor<days>(time);
  const year_month_day date(day);
  const auto second = static_cast<uint64_t>(floor<seconds>(time - day).count());
  return concat(int(date.year()) * 10000 + int(unsigned(date.month()) * 100 + unsigned(date.day())), 'T',
                zero_padded(second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60, 6), 'Z');
}

/// `clock` starts with `hh:mm:ss`.
inline std::optional<Timestamp> time_from(std::string_view year_text, std::optional<int64_t> month_number,
                                          std::string_view day_text, std::string_view clock) {
  using namespace std::chrono;
  const auto year_number = parse_int(year_text), day_number = parse_int(day_text);
  const auto hour = parse_int(clock.substr(0, 2)), minute = parse_int(clock.substr(3, 2));
  const auto second = parse_int(clock.substr(6, 2));
  if (!year_number || !month_number || !day_number || !hour || !minute || !second) return std::nullopt;
  const year_month_day date{year(int(*year_number)), month(unsigned(*month_number)), day(unsigned(*day_number))};
  if (!date.ok()) return std::nullopt;
  return Timestamp(Date(date)) + seconds(*hour * 3600 + *minute * 60 + *second);
}

/// Appends the character that `&name;` stands for. False if it is no entity.
inline bool append_entity(std::string& out, std::string_view name) {
  constexpr std::pair<std::string_view, char> named[] = {
      {"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}};
  for (const auto& [known, letter] : named) {
    if (name != known) continue;
    out += letter;
    return true;
  }
  if (!name.starts_with('#') || name.size() > 8) return false;
  const int base = name.starts_with("#x") ? 16 : 10;
  int code_point = 0;
  for (const char letter : name.substr(base == 16 ? 2 : 1)) {
    const int digit = hex_digit(letter);
    if (digit < 0 || digit >= base) return false;
    code_point = code_point * base + digit;
  }
  if (code_point > 0x10ffff) return false;
  append_utf8(out, static_cast<char32_t>(code_point));
  return true;
}

LAKEKIT_INLINE std::string encode_key(std::string_view key) {
  return percent_encode(key, "-._~/");
}

LAKEKIT_INLINE std::string encode_query(const Fields& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    text += concat(text.empty() ? "" : "&", name, '=', percent_encode(value, "-._~"));
  }
  return text;
}

LAKEKIT_INLINE void sign(const Signable& request, const S3Credentials& credentials, Fields& headers) {
  const std::string time = signing_time(request.time);
  headers["x-amz-date"] = time;
  if (!credentials.session_token.empty()) headers["x-amz-security-token"] = credentials.session_token;
  std::string lines, names;
  for (const auto& [name, value] : headers) {
    lines += concat(name, ':', value, '\n');
    names += concat(names.empty() ? "" : ";", name);
  }
  const std::string canonical = concat(request.method, '\n', request.encoded_path, '\n', request.encoded_query, '\n',
                                       lines, '\n', names, '\n', headers["x-amz-content-sha256"]);
  const std::string day = time.substr(0, 8), scope = concat(day, '/', request.region, "/s3/aws4_request");
  Digest key = hmac_sha256(as_bytes(concat("AWS4", credentials.secret)), day);
  for (const std::string_view step : {request.region, {"s3"}, {"aws4_request"}}) key = hmac_sha256(key, step);
  const std::string summary =
      concat("AWS4-HMAC-SHA256\n", time, '\n', scope, '\n', to_hex(sha256(as_bytes(canonical))));
  headers["authorization"] = concat("AWS4-HMAC-SHA256 Credential=", credentials.key_id, '/', scope,
                                    ", SignedHeaders=", names, ", Signature=", to_hex(hmac_sha256(key, summary)));
}

LAKEKIT_INLINE std::optional<Timestamp> parse_http_date(std::string_view text) {
  if (text.size() < 25) return std::nullopt;
  const size_t month = std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(text.substr(8, 3));
  if (month == text.npos) return std::nullopt;
  return time_from(text.substr(12, 4), static_cast<int64_t>(month / 3 + 1), text.substr(5, 2), text.substr(17));
}

LAKEKIT_INLINE std::optional<Timestamp> parse_xml_date(std::string_view text) {
  if (text.size() < 20) return std::nullopt;
  auto time = time_from(text.substr(0, 4), parse_int(text.substr(5, 2)), text.substr(8, 2), text.substr(11));
  if (time && text[19] == '.') *time += std::chrono::milliseconds(parse_int(text.substr(20, 3)).value_or(0));
  return time;
}

LAKEKIT_INLINE std::vector<std::string_view> xml_elements(std::string_view xml, std::string_view name) {
  const std::string opening = concat('<', name), closing = concat("</", name, '>');
  std::vector<std::string_view> elements;
  for (size_t at = xml.find(opening); at != xml.npos; at = xml.find(opening, at)) {
    at += opening.size();
    if (at == xml.size() || (xml[at] != '>' && xml[at] != ' ')) continue;
    const size_t start = xml.find('>', at), end = xml.find(closing, start);
    if (end == xml.npos) break;
    elements.push_back(xml.substr(start + 1, end - start - 1));
    at = end;
  }
  return elements;
}

LAKEKIT_INLINE std::string xml_text(std::string_view xml, std::string_view name) {
  const auto elements = xml_elements(xml, name);
  std::string text;
  for (std::string_view rest = elements.empty() ? "" : elements[0]; !rest.empty();) {
    const size_t end = rest[0] == '&' ? rest.substr(0, 12).find(';') : rest.npos;
    const bool is_entity = end != rest.npos && append_entity(text, rest.substr(1, end - 1));
    if (!is_entity) text += rest[0];
    rest.remove_prefix(is_entity ? end + 1 : 1);
  }
  return text;
}

LAKEKIT_INLINE std::string xml_escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    escaped += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
  }
  return escaped;
}

}  // namespace lakekit::detail::s3
#endif
