#include "conformance/check.hpp"

#include "lakekit/detail/codec/json/writer.hpp"

namespace lakekit::conformance {

std::string Check::to_json() const {
  std::string out;
  detail::json::Writer writer(out);
  writer.begin_object().key("suite_version").integer(suite_version);
  writer.key("name").string(name).key("feature").string(feature).key("description").string(description);
  writer.key("verb").string(verb).key("path").string(path).key("flags").begin_array();
  for (const std::string& flag : flags) writer.string(flag);
  writer.end_array().key("refuse").boolean(expected.empty());
  if (!expected.empty()) {
    writer.key("schema").string(schema).key("expected").string(expected).key("ordered").boolean(ordered);
  }
  writer.end_object();
  return out;
}

Result<Check> Check::from_json(const Json& json) {
  if (json["suite_version"].integer() != suite_version) {
    return detail::fail(Errc::unsupported, "this is not a version ", suite_version, " suite; generate it again");
  }
  Check check{.name = json["name"].text,
              .feature = json["feature"].text,
              .description = json["description"].text,
              .verb = json["verb"].text,
              .path = json["path"].text,
              .schema = json["schema"].text,
              .expected = json["expected"].text,
              .ordered = json["ordered"].is_true()};
  for (const Json& flag : json["flags"].children) check.flags.push_back(flag.text);
  return check;
}

}  // namespace lakekit::conformance
