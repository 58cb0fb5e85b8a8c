// Filling in S3 options from the environment and the profile files.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/path.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/http.hpp"
#include "lakekit/detail/storage/s3/settings.hpp"

namespace lakekit::detail::s3 {

/// One profile's keys, from the config file and then the credentials file.
class Profile {
 public:
  static Result<Profile> load(const Environment& environment, std::string_view name) {
    Profile profile;
    profile.name_ = name.empty() ? "default" : name;
    LAKEKIT_CHECK(profile.read(environment, "AWS_CONFIG_FILE", "config"));
    LAKEKIT_CHECK(profile.read(environment, "AWS_SHARED_CREDENTIALS_FILE", "credentials"));
    if (profile.found_ || profile.name_ == "default") return profile;
    return fail(Errc::invalid_argument, "there is no profile ", quote(name), " in the AWS config or credentials file");
  }

  std::string operator[](std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? "" : found->second;
  }

  Result<S3Credentials> credentials() const {
    S3Credentials keys{(*this)["aws_access_key_id"], (*this)["aws_secret_access_key"], (*this)["aws_session_token"]};
    for (const std::string_view source : {"role_arn", "sso_session", "sso_start_url", "credential_process"}) {
      if (!values_.contains(source) || (!keys.key_id.empty() && source != "role_arn")) continue;
      return fail(Errc::unsupported, "the profile ", quote(name_), " gets its keys through ", source,
                  ", which lakekit does not follow; run: eval \"$(aws configure export-credentials --format env)\"");
    }
    return keys;
  }

 private:
  Status read(const Environment& environment, const char* variable, std::string_view file) {
    std::string path = environment.variable(variable);
    const std::string home = environment.variable(on_windows ? "USERPROFILE" : "HOME");
    if (path.empty() && home.empty()) return {};
    if (path.empty()) path = concat(home, "/.aws/", file);
    const auto there = environment.local->stat(path);
    if (!there || !*there || (*there)->size == 0) return {};
    LAKEKIT_TRY(const Buffer text, environment.local->read(path));
    parse(text.text());
    return {};
  }

  void parse(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    bool in_section = false;
    for (std::string_view line : split(text, '\n')) {
      line = trim(line.substr(0, std::min(line.find(" #"), line.find(" ;"))));
      if (line.starts_with('[')) {
        std::string_view section = trim(line.substr(1, line.find(']') - 1));
        if (section.starts_with("profile ")) section = trim(section.substr(8));
        in_section = section == name_;
        found_ |= in_section;
      } else if (const size_t equals = line.find('='); in_section && equals != line.npos) {
        values_[to_lower(trim(line.substr(0, equals)))] = trim(line.substr(equals + 1));
      }
    }
  }

  std::string name_;
  Fields values_;
  bool found_ = false;
};

inline std::string first_given(std::initializer_list<std::string> choices) {
  for (const std::string& choice : choices) {
    if (!trim(choice).empty()) return std::string(trim(choice));
  }
  return {};
}

/// The endpoint is never quoted back, since people put passwords in URLs.
inline Status parse_endpoint(Settings& settings) {
  const std::string_view endpoint = settings.options.endpoint;
  if (endpoint.empty()) return {};
  settings.scheme = to_lower(url_scheme(endpoint));
  const bool is_web = settings.scheme == "http" || settings.scheme == "https";
  if (!is_web || endpoint.find_first_of("@?# \t\r\n") != endpoint.npos || endpoint.ends_with("//")) {
    return fail(Errc::invalid_argument, "the S3 endpoint must look like https://host:port, with no user or query");
  }
  std::string_view rest = endpoint.substr(settings.scheme.size() + 3);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  settings.host = rest.substr(0, rest.find('/'));
  settings.base_path = rest.substr(settings.host.size());
  return {};
}

inline std::function<Result<S3Credentials>()> find_credentials(const Environment& environment, bool profile_first,
                                                               const std::string& profile) {
  const auto variable = [&](const char* name) { return first_given({environment.variable(name)}); };
  S3Credentials keys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN")};
  if (!profile_first && !(keys.key_id.empty() && keys.secret.empty())) return [keys] { return keys; };
  // Read for each request, so that a long-running program sees keys that another one rotates.
  return [environment, profile]() -> Result<S3Credentials> {
    LAKEKIT_TRY(const Profile current, Profile::load(environment, profile));
    return current.credentials();
  };
}

LAKEKIT_INLINE bool is_host_text(std::string_view text) {
  return !text.empty() && percent_encode(text, "._-") == text;
}

LAKEKIT_INLINE Result<Settings> resolve_settings(S3Options options, const Environment& environment) {
  const auto& variable = environment.variable;
  const std::string name = first_given({options.profile, variable("AWS_PROFILE")});
  LAKEKIT_TRY(const Profile profile, Profile::load(environment, name));
  if (!options.credentials) options.credentials = find_credentials(environment, !options.profile.empty(), name);
  options.endpoint = first_given(
      {options.endpoint, variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"), profile["endpoint_url"]});
  options.region = first_given(
      {options.region, variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"), profile["region"], "us-east-1"});
  options.ca_file = first_given({options.ca_file, variable("AWS_CA_BUNDLE"), profile["ca_bundle"]});
  if (!is_host_text(options.region)) return fail(Errc::invalid_argument, quote(options.region), " is not a region");
  if (options.attempts == 0) {
    const auto attempts = parse_int(first_given({variable("AWS_MAX_ATTEMPTS"), profile["max_attempts"], "8"}));
    if (!attempts || *attempts < 1 || *attempts > 1000) {
      return fail(Errc::invalid_argument, "AWS_MAX_ATTEMPTS must be a number from 1 to 1000");
    }
    options.attempts = static_cast<unsigned>(*attempts);
  }
  Settings settings{.options = std::move(options)};
  LAKEKIT_CHECK(parse_endpoint(settings));
  const std::string style = profile["addressing_style"];
  settings.bucket_in_host = style == "virtual" || (settings.host.empty() && style != "path") ||
                            variable("AWS_VIRTUAL_HOSTED_STYLE_REQUEST") == "true";
  return settings;
}

}  // namespace lakekit::detail::s3
#endif
