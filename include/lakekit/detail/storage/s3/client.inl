// Signed S3 requests, tried again until the answer is final.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/core/uuid.hpp"
#include "lakekit/detail/storage/path.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/client.hpp"
#include "lakekit/detail/storage/s3/wire.hpp"

namespace lakekit::detail::s3 {

/// True if the server may have acted although it reported no success.
inline bool leaves_doubt(const Reply& reply) {
  return !reply.ok && (reply.status == 0 ? reply.sent : reply.status >= 500 || reply.status < 300);
}

inline bool is_transient(const Reply& reply) {
  if (reply.status == 0) return !reply.failure.empty();
  // 409: a conditional write met another in flight, and is to be repeated. The mismatch: damage on the way.
  return (leaves_doubt(reply) && reply.status != 501 && reply.status != 507) || reply.status == 408 ||
         reply.status == 409 || reply.status == 429 || reply.code == "RequestTimeout" ||
         reply.code == "IncompleteBody" || reply.code == "XAmzContentSHA256Mismatch";
}

/// From 100 ms, doubling up to 12.8 s, less up to half at random.
inline Duration backoff(unsigned failures) {
  const int64_t longest = int64_t{100'000} << std::min(failures - 1, 7u);
  return Duration(longest - static_cast<int64_t>(random_bits() % static_cast<uint64_t>(longest / 2)));
}

/// Servers quote parts of the request in their messages.
inline std::string without_secrets(std::string text, const S3Credentials& credentials) {
  for (const std::string* secret : {&credentials.session_token, &credentials.secret, &credentials.key_id}) {
    if (secret->size() < 4) continue;
    for (size_t at = text.find(*secret); at != text.npos; at = text.find(*secret, at + 3)) {
      text.replace(at, secret->size(), "***");
    }
  }
  return text;
}

inline void explain_failure(Reply& reply, const S3Credentials& credentials) {
  reply.code = xml_text(reply.body.text(), "Code");
  const std::string message = xml_text(reply.body.text(), "Message");
  std::string said = concat(reply.code, message.empty() ? "" : ": ", message);
  said = without_secrets(std::move(said), credentials).substr(0, 200);
  if (said.ends_with('.')) said.pop_back();
  reply.cause = concat("the store answered ", reply.status, said.empty() ? "" : " ", said);
  if (reply.status < 300 && said.empty()) reply.cause += ", but not in S3's protocol; check the endpoint";
  if (reply.status == 401 || reply.status == 403) {
    reply.cause += credentials.key_id.empty()
                       ? "; no credentials were found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
                       : "; check the credentials and what they allow";
  }
  if (reply.status == 404 && reply.code != "NoSuchBucket") reply.kind = Errc::not_found;
  if (reply.status == 507) reply.kind = Errc::no_space;
}

inline Status check_credentials(const S3Credentials& keys) {
  if (keys.key_id.empty() != keys.secret.empty()) {
    return fail(Errc::invalid_argument, "the credentials need both an access key id and a secret access key");
  }
  const std::string in_headers = keys.key_id + keys.session_token;
  if (std::all_of(in_headers.begin(), in_headers.end(), [](char letter) { return letter > ' ' && letter <= '~'; })) {
    return {};
  }
  return fail(Errc::invalid_argument, "the access key id or the session token holds a space or a control character");
}

LAKEKIT_INLINE Result<Object> Object::at(std::string_view path) {
  if (!path.starts_with("s3://")) return fail(Errc::invalid_argument, path, ": not an s3:// path");
  const std::string_view rest = path.substr(5), bucket = rest.substr(0, rest.find('/'));
  if (!is_host_text(bucket) || bucket.starts_with('.')) {
    return fail(Errc::invalid_argument, path, ": ", quote(bucket), " is not a bucket name");
  }
  return Object{std::string(bucket), std::string(rest.substr(std::min(bucket.size() + 1, rest.size())))};
}

LAKEKIT_INLINE std::string Object::path() const {
  return join_path(concat("s3://", bucket), key);
}

LAKEKIT_INLINE Error Reply::error(std::string_view action, std::string_view path) const {
  return fail(kind, path, ": cannot ", action, ": ", cause);
}

LAKEKIT_INLINE Client::Client(Settings settings, std::shared_ptr<Transport> transport, std::shared_ptr<Storage> local)
    : settings_(std::move(settings)), transport_(std::move(transport)), local_(std::move(local)) {}

LAKEKIT_INLINE Timestamp Client::now() const {
  const LockGuard lock(mutex_);
  return local_->now() + clock_error_;
}

LAKEKIT_INLINE std::string Client::region_of(const std::string& bucket) {
  const LockGuard lock(mutex_);
  const auto found = regions_.find(bucket);
  return found == regions_.end() ? settings_.options.region : found->second;
}

LAKEKIT_INLINE Result<HttpRequest> Client::prepare(const Request& request, const S3Credentials& credentials) {
  LAKEKIT_CHECK(check_credentials(credentials));
  const auto& [bucket, key] = request.object;
  const std::string region = region_of(bucket), query = encode_query(request.query);
  std::string host = settings_.host, path = settings_.base_path;
  if (host.empty()) host = concat("s3.", region, ".amazonaws.com", region.starts_with("cn-") ? ".cn" : "");
  // A wildcard certificate does not cover a name with dots, and old names may not suit DNS.
  if (settings_.bucket_in_host && bucket.find_first_of("._") == bucket.npos && to_lower(bucket) == bucket) {
    host = concat(bucket, '.', host);
  } else {
    path += concat('/', bucket);
  }
  path += concat('/', encode_key(key));

  HttpRequest http{.method = request.method,
                   .url = concat(settings_.scheme, "://", host, path, query.empty() ? "" : "?", query),
                   .headers = request.headers,
                   .body = request.body,
                   .send_rate = request.send_rate,
                   .max_reply = std::max(request.max_reply, max_message_size)};
  http.headers["host"] = host;
  if (credentials.key_id.empty()) return http;
  http.headers["x-amz-content-sha256"] = to_hex(request.body_hash);
  sign({.method = request.method, .encoded_path = path, .encoded_query = query, .region = region, .time = now()},
       credentials, http.headers);
  return http;
}

LAKEKIT_INLINE Reply Client::attempt(const Request& request) {
  Reply reply;
  const auto given_up = [&](const Error& error, bool sent) {
    reply.sent = sent;
    reply.kind = error.code() == Errc::not_found ? Errc::io : error.code();
    reply.cause = error.message();
    return std::move(reply);
  };
  const Result<S3Credentials> credentials = settings_.options.credentials();
  if (!credentials) return given_up(credentials.error(), false);
  const Result<HttpRequest> http = prepare(request, *credentials);
  if (!http) return given_up(http.error(), false);
  Result<HttpReply> answer = transport_->exchange(*http);
  if (!answer) return given_up(answer.error(), true);

  static_cast<HttpReply&>(reply) = *std::move(answer);
  reply.cause = reply.failure;
  reply.ok = reply.status / 100 == 2 &&
             (request.reply_root.empty() || !xml_elements(reply.body.text(), request.reply_root).empty());
  if (!reply.ok && reply.status != 0) explain_failure(reply, *credentials);
  return reply;
}

LAKEKIT_INLINE bool Client::learn_from(const Reply& reply, const std::string& bucket) {
  if (reply.status != 301 && reply.status != 307 && reply.status != 400 && reply.status != 403) return false;
  std::string region(reply.header("x-amz-bucket-region"));
  if (region.empty()) region = xml_text(reply.body.text(), "Region");
  const bool moved = is_host_text(region) && region != region_of(bucket);
  // A device without a battery wakes up in the past, and S3 refuses a signature that is 15 minutes off.
  const std::optional<Timestamp> time = parse_http_date(reply.header("date"));
  const bool skewed = time && std::chrono::abs(*time - now()) > std::chrono::minutes(5);
  const LockGuard lock(mutex_);
  if (moved) regions_[bucket] = region;
  if (skewed) clock_error_ = *time - local_->now();
  return moved || skewed;
}

LAKEKIT_INLINE Reply Client::send(const Request& request) {
  const unsigned attempts = request.attempts > 0 ? request.attempts : settings_.options.attempts;
  bool in_doubt = false;
  for (unsigned failures = 0, lessons = 0;;) {
    Reply reply = attempt(request);
    reply.in_doubt = in_doubt = in_doubt || leaves_doubt(reply);
    if (reply.ok) return reply;
    if (lessons < 2 && learn_from(reply, request.object.bucket)) {
      ++lessons;
    } else if (!is_transient(reply)) {
      return reply;
    } else if (++failures < attempts) {
      local_->sleep(backoff(failures));
    } else {
      if (attempts > 1) reply.cause += concat(" (tried ", attempts, " times)");
      return reply;
    }
  }
}

LAKEKIT_INLINE Status Client::check_conditional_writes(const Object& object) {
  {
    const LockGuard lock(mutex_);
    if (conditional_buckets_.contains(object.bucket)) return {};
  }
  const Object probe{object.bucket,
                     join_path(parent_path(object.key), concat(".probe.", Uuid::random().to_string(), ".tmp"))};
  const Request put{.method = "PUT", .object = probe, .headers = {{"if-none-match", "*"}}};
  Reply reply = send(put);
  if (reply.ok) reply = send(put);
  if (reply.ok || reply.status == 412) send({.method = "DELETE", .object = probe});
  if (reply.ok || reply.status == 501) {
    return fail(Errc::unsupported, object.path(), ": this store does not honour If-None-Match, so two writers could ",
                "overwrite each other's commits; it can be read, but writing needs a store with conditional writes");
  }
  if (reply.status != 412) return reply.error("write", object.path());
  const LockGuard lock(mutex_);
  conditional_buckets_.insert(object.bucket);
  return {};
}

}  // namespace lakekit::detail::s3
#endif
