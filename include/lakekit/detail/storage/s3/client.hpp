// Signed S3 requests, tried again until the answer is final.
#pragma once

#include <memory>
#include <set>
#include <string>

#include "lakekit/detail/platform/mutex.hpp"
#include "lakekit/detail/storage/s3/http.hpp"
#include "lakekit/detail/storage/s3/settings.hpp"
#include "lakekit/detail/storage/s3/sha256.hpp"

namespace lakekit::detail::s3 {

/// Room for any reply that is not an object: the longest page of a listing is about 4 MB.
inline constexpr uint64_t max_message_size = 16 << 20;

struct Object {
  std::string bucket = {};
  std::string key = {};

  /// Splits `s3://bucket/key`.
  static Result<Object> at(std::string_view path);
  std::string path() const;
};

struct Request {
  std::string_view method = "GET";
  Object object = {};
  Fields query = {};
  Fields headers = {};
  const ReadableFile* body = nullptr;
  Digest body_hash = sha256({});
  uint64_t send_rate = 0;
  uint64_t max_reply = max_message_size;
  std::string_view reply_root = {};  ///< A success holds this XML element; S3 can fail after it has said 200.
  unsigned attempts = 0;             ///< 0: as the options say.
};

struct Reply : HttpReply {
  bool ok = false;
  bool in_doubt = false;   ///< Some attempt may have taken effect without our hearing of it.
  std::string code = {};   ///< S3's name for the error, such as `NoSuchKey`.
  std::string cause = {};  ///< Of a failure, for people; free of secrets.
  Errc kind = Errc::io;

  /// "PATH: cannot ACTION: CAUSE".
  Error error(std::string_view action, std::string_view path) const;
};

/// Thread-safe.
class Client {
 public:
  Client(Settings settings, std::shared_ptr<Transport> transport, std::shared_ptr<Storage> local);

  Reply send(const Request& request);
  /// Refuses a store on which `If-None-Match` does not work. Asks once for each bucket, with a key beside `object`.
  Status check_conditional_writes(const Object& object);

  /// This machine's clock, corrected if the store has refused it.
  Timestamp now() const;
  Storage& local() const { return *local_; }

 private:
  Result<HttpRequest> prepare(const Request& request, const S3Credentials& credentials);
  Reply attempt(const Request& request);
  /// Learns the bucket's region or the true time from a refusal. True if asking again may now work.
  bool learn_from(const Reply& reply, const std::string& bucket);
  std::string region_of(const std::string& bucket);

  Settings settings_;
  std::shared_ptr<Transport> transport_;
  std::shared_ptr<Storage> local_;
  mutable Mutex mutex_;
  Duration clock_error_ = {};
  Fields regions_;  ///< Of the buckets that are not in the default one.
  std::set<std::string> conditional_buckets_;
};

/// The storage that `client` reaches.
std::shared_ptr<Storage> storage_of(std::shared_ptr<Client> client);

}  // namespace lakekit::detail::s3
