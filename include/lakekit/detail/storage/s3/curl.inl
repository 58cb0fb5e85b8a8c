// HTTP through libcurl.
#pragma once

#include <algorithm>
#include <vector>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/storage/s3/http.hpp"

#if LAKEKIT_WITH_S3
#include <curl/curl.h>

namespace lakekit::detail::s3 {

/// One request in flight, as libcurl's callbacks see it.
class CurlExchange {
 public:
  CurlExchange(CURL* handle, const HttpRequest& request) : handle_(handle), request_(request) {}
  CurlExchange(const CurlExchange&) = delete;
  CurlExchange& operator=(const CurlExchange&) = delete;
  ~CurlExchange() {
    curl_easy_reset(handle_);  // keeps the connection
    curl_slist_free_all(headers_);
  }

  Result<HttpReply> run(const S3Options& options) {
    set_up_connection(options);
    set_up_request();
    const CURLcode code = curl_easy_perform(handle_);
    LAKEKIT_CHECK(std::move(local_));
    long number = 0;
    if (code == CURLE_OK) {
      curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &number);
      reply_.status = static_cast<int>(number);
      return std::move(reply_);
    }
    const char* reason = reason_[0] ? reason_ : curl_easy_strerror(code);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      return fail(Errc::io, reason, "; check this machine's clock, or name the authority to trust in AWS_CA_BUNDLE");
    }
    if (code == CURLE_URL_MALFORMAT) return fail(Errc::invalid_argument, "the endpoint is not a valid URL");
    curl_easy_getinfo(handle_, CURLINFO_REQUEST_SIZE, &number);
    return HttpReply{.failure = reason, .sent = number > 0 || offset_ > 0};
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle_, option, value);
  }

  void set_up_connection(const S3Options& options) {
    const auto seconds =
        std::clamp<int64_t>(std::chrono::ceil<std::chrono::seconds>(options.timeout).count(), 1, 86400);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, reason_);
    set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(seconds));
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(seconds));
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_USERAGENT, "lakekit/" LAKEKIT_VERSION);
    if (options.ca_file.empty()) return;
    set(CURLOPT_CAINFO, options.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }

  void set_up_request() {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_CUSTOMREQUEST, std::string(request_.method).c_str());
    set(CURLOPT_NOBODY, long{request_.method == "HEAD"});
    headers_ = curl_slist_append(headers_, "Expect:");  // saves a round trip
    for (const auto& [name, value] : request_.headers) {
      headers_ = curl_slist_append(headers_, concat(name, ": ", value).c_str());
    }
    set(CURLOPT_HTTPHEADER, headers_);
    set(CURLOPT_HEADERFUNCTION, &take_header);
    set(CURLOPT_HEADERDATA, this);
    set(CURLOPT_WRITEFUNCTION, &take_body);
    set(CURLOPT_WRITEDATA, this);
    if (request_.method != "PUT" && request_.method != "POST") return;
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(body_size()));
    set(CURLOPT_MAX_SEND_SPEED_LARGE, static_cast<curl_off_t>(request_.send_rate));
    set(CURLOPT_READFUNCTION, &give_body);
    set(CURLOPT_READDATA, this);
    set(CURLOPT_SEEKFUNCTION, &seek_body);
    set(CURLOPT_SEEKDATA, this);
  }

  uint64_t body_size() const { return request_.body ? request_.body->size() : 0; }

  static size_t take_header(char* data, size_t, size_t size, void* context) {
    const std::string_view line(data, size);
    const size_t colon = line.find(':');
    if (colon == line.npos) return size;
    static_cast<CurlExchange*>(context)->reply_.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    return size;
  }

  static size_t take_body(char* data, size_t, size_t size, void* context) {
    auto& self = *static_cast<CurlExchange*>(context);
    self.local_ = self.keep(as_bytes({data, size}));
    return self.local_ ? size : 0;
  }

  Status keep(Bytes bytes) {
    const auto announced = static_cast<uint64_t>(parse_int(reply_.header("content-length")).value_or(0));
    if (std::max<uint64_t>(announced, reply_.body.size() + bytes.size()) > request_.max_reply) {
      return fail(Errc::io, "the reply is longer than was asked for; is the endpoint an S3 server?");
    }
    if (reply_.body.empty()) LAKEKIT_CHECK(reply_.body.reserve(announced));
    return reply_.body.append(bytes);
  }

  static size_t give_body(char* data, size_t, size_t room, void* context) {
    auto& self = *static_cast<CurlExchange*>(context);
    uint64_t count = std::min<uint64_t>(room, self.body_size() - self.offset_);
    // libcurl pauses between pieces, so small ones keep a slow rate even.
    if (self.request_.send_rate > 0) count = std::min(count, self.request_.send_rate / 8 + 1);
    if (count == 0) return 0;
    self.local_ = self.request_.body->read_into(self.offset_, {reinterpret_cast<uint8_t*>(data), size_t(count)});
    self.offset_ += count;
    return self.local_ ? static_cast<size_t>(count) : CURL_READFUNC_ABORT;
  }

  static int seek_body(void* context, curl_off_t offset, int) {
    static_cast<CurlExchange*>(context)->offset_ = static_cast<uint64_t>(offset);
    return CURL_SEEKFUNC_OK;
  }

  CURL* handle_;
  const HttpRequest& request_;
  curl_slist* headers_ = nullptr;
  HttpReply reply_;
  uint64_t offset_ = 0;
  Status local_;  ///< A failure on this side, inside a callback.
  char reason_[CURL_ERROR_SIZE] = {};
};

/// Keeps a handle, and so a connection, for each thread that has used it at once.
class CurlTransport final : public Transport {
 public:
  explicit CurlTransport(S3Options options) : options_(std::move(options)) {}
  ~CurlTransport() override {
    for (CURL* handle : idle_) curl_easy_cleanup(handle);
  }

  Result<HttpReply> exchange(const HttpRequest& request) override {
    CURL* handle = take_handle();
    if (!handle) return fail(Errc::out_of_memory, "libcurl could not start a request");
    Result<HttpReply> reply = CurlExchange(handle, request).run(options_);
    const LockGuard lock(mutex_);
    idle_.push_back(handle);
    return reply;
  }

 private:
  CURL* take_handle() {
    const LockGuard lock(mutex_);
    if (idle_.empty()) return curl_easy_init();
    CURL* handle = idle_.back();
    idle_.pop_back();
    return handle;
  }

  S3Options options_;
  Mutex mutex_;
  std::vector<CURL*> idle_;
};

LAKEKIT_INLINE Result<std::shared_ptr<Transport>> curl_transport(const S3Options& options) {
  // Before 7.84, libcurl's own start-up on first use is not thread-safe.
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) return fail(Errc::io, "libcurl could not start: ", curl_easy_strerror(started));
  return std::make_shared<CurlTransport>(options);
}

}  // namespace lakekit::detail::s3
#endif
