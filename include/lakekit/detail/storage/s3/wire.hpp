// The text of the S3 protocol: Signature Version 4, dates and XML.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lakekit/detail/storage/s3/http.hpp"

namespace lakekit::detail::s3 {

/// A key as it stands in a URL, and in the signature.
std::string encode_key(std::string_view key);
std::string encode_query(const Fields& query);

/// What a signature covers, besides the headers.
struct Signable {
  std::string_view method = {};
  std::string_view encoded_path = {};
  std::string_view encoded_query = {};
  std::string_view region = {};
  Timestamp time = {};
};

/// Adds the date, the session token and `authorization` to `headers`, which hold `host` and `x-amz-content-sha256`.
void sign(const Signable& request, const S3Credentials& credentials, Fields& headers);

/// `Fri, 24 May 2013 00:00:00 GMT`.
std::optional<Timestamp> parse_http_date(std::string_view text);
/// `2013-05-24T00:00:00.000Z`.
std::optional<Timestamp> parse_xml_date(std::string_view text);

/// What lies between each `<name>` and its `</name>`. S3's replies nest no element in one of the same name.
std::vector<std::string_view> xml_elements(std::string_view xml, std::string_view name);
/// The unescaped text of the first such element, or "".
std::string xml_text(std::string_view xml, std::string_view name);
std::string xml_escape(std::string_view text);

}  // namespace lakekit::detail::s3
