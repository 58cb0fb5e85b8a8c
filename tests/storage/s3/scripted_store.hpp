// An S3 storage whose network is a function, and whose machine is simulated.
#pragma once

#include <deque>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/s3/client.hpp"
#include "support/storage_contract.hpp"

namespace testing {

namespace s3 = lakekit::detail::s3;

inline s3::HttpReply answer(int status, std::string_view body = "", s3::Fields headers = {}) {
  return {
      .status = status, .headers = headers, .body = must(lakekit::Buffer::copy_of(lakekit::detail::as_bytes(body)))};
}

inline s3::HttpReply no_answer(bool sent = true) {
  return {.failure = "the line went dead", .sent = sent};
}

/// Gives the scripted replies in order, and after them serves ranges of `object`.
struct ScriptedStore final : s3::Transport {
  lakekit::FaultStorage machine;
  s3::Fields variables = {{lakekit::detail::on_windows ? "USERPROFILE" : "HOME", "/home"},
                          {"AWS_ENDPOINT_URL", "http://store.invalid"}};
  std::deque<s3::HttpReply> script;
  std::string object;
  std::vector<s3::HttpRequest> requests;
  uint64_t bytes_served = 0;

  lakekit::Result<s3::Settings> settings(const lakekit::S3Options& options = {}) {
    const auto variable = [this](const char* name) { return variables.contains(name) ? variables[name] : ""; };
    return s3::resolve_settings(options, {.variable = variable, .local = machine.storage()});
  }

  std::shared_ptr<lakekit::Storage> storage(const lakekit::S3Options& options = {}) {
    const std::shared_ptr<Transport> unowned(std::shared_ptr<void>(), this);
    return s3::storage_of(std::make_shared<s3::Client>(must(settings(options)), unowned, machine.storage()));
  }

  lakekit::Result<s3::HttpReply> exchange(const s3::HttpRequest& request) override {
    requests.push_back(request);
    if (script.empty()) return serve(requests.back().headers["range"]);
    s3::HttpReply reply = script.front();
    script.pop_front();
    return reply;
  }

 private:
  s3::HttpReply serve(const std::string& range) {
    if (range.empty()) return no_answer();
    const size_t dash = range.find('-'), number = std::stoul(range.substr(dash + 1)), size = object.size();
    const bool suffix = range[dash - 1] == '=';
    const size_t first = suffix ? size - std::min(size, number) : std::stoul(range.substr(6));
    const size_t last = suffix ? size - 1 : std::min(number, size - 1);
    bytes_served += last + 1 - first;
    return answer(206, std::string_view(object).substr(first, last + 1 - first),
                  {{"content-range", lakekit::detail::concat("bytes ", first, '-', last, '/', size)},
                   {"etag", object.substr(0, 8)}});
  }
};

}  // namespace testing
