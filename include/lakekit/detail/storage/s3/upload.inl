// A new object, sent in one request or in parts.
#pragma once

#include <algorithm>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/core/resources.hpp"
#include "lakekit/detail/core/resources.hpp"
#include "lakekit/detail/storage/file_system/file_system.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/download.hpp"
#include "lakekit/detail/storage/s3/upload.hpp"
#include "lakekit/detail/storage/s3/wire.hpp"

namespace lakekit::detail::s3 {

/// S3's least, so that a bad link repeats little. It doubles every 1,000 parts, since an object has at most 10,000.
inline uint64_t part_size(size_t parts_sent) {
  return uint64_t{5 << 20} << std::min<size_t>(parts_sent / 1000, 9);
}

LAKEKIT_INLINE Status Part::append(Bytes bytes, Storage& local) {
  hash_.add(bytes);
  if (!spill_) {
    if (held_.size() + bytes.size() <= memory_share(part_size(0), 256) && held_.append(bytes)) return {};
    LAKEKIT_TRY(spill_, local.create_spill(system_temporary_folder()));
    LAKEKIT_CHECK(spill_->append(std::exchange(held_, {}).bytes()));
  }
  return spill_->append(bytes);
}

LAKEKIT_INLINE Status Part::read_into(uint64_t offset, std::span<uint8_t> out) const {
  if (spill_) return spill_->read_into(offset, out);
  LAKEKIT_CHECK(check_range(*this, offset, out.size()));
  std::copy_n(held_.data() + offset, out.size(), out.data());
  return {};
}

LAKEKIT_INLINE Upload::Upload(std::shared_ptr<Client> client, Object object, Placement placement)
    : client_(std::move(client)), object_(std::move(object)), placement_(placement) {}

LAKEKIT_INLINE Upload::~Upload() {
  if (upload_id_.empty()) return;
  client_->send({.method = "DELETE", .object = object_, .query = {{"uploadId", upload_id_}}, .attempts = 2});
}

LAKEKIT_INLINE bool Upload::limit_rate(uint64_t bytes_per_second) {
  send_rate_ = bytes_per_second;
  return true;
}

LAKEKIT_INLINE Request Upload::part_request() const {
  return {.method = "PUT", .object = object_, .body = &part_, .body_hash = part_.hash(), .send_rate = send_rate_};
}

LAKEKIT_INLINE Status Upload::send_part() {
  if (upload_id_.empty()) {
    const Reply started =
        client_->send({.method = "POST", .object = object_, .query = {{"uploads", ""}}, .reply_root = "UploadId"});
    if (!started.ok) return started.error("write", object_.path());
    upload_id_ = xml_text(started.body.text(), "UploadId");
  }
  Request request = part_request();
  request.query = {{"partNumber", concat(sent_.size() + 1)}, {"uploadId", upload_id_}};
  const Reply reply = client_->send(request);
  if (!reply.ok) return reply.error("write", object_.path());
  sent_.push_back({part_.size(), part_.hash(), std::string(reply.header("etag"))});
  part_ = {};
  return {};
}

LAKEKIT_INLINE Status Upload::add(Bytes bytes) {
  while (!bytes.empty()) {
    if (part_.size() == part_size(sent_.size())) LAKEKIT_CHECK(send_part());
    const auto count = static_cast<size_t>(std::min<uint64_t>(bytes.size(), part_size(sent_.size()) - part_.size()));
    LAKEKIT_CHECK(part_.append(bytes.first(count), client_->local()));
    bytes = bytes.subspan(count);
  }
  return {};
}

LAKEKIT_INLINE Status Upload::append(Bytes bytes) {
  if (!std::exchange(usable_, false)) return fail(Errc::io, object_.path(), ": cannot write: the file is closed");
  LAKEKIT_CHECK(add(bytes));
  usable_ = true;
  return {};
}

LAKEKIT_INLINE Reply Upload::complete(Fields headers) {
  std::string xml = "<CompleteMultipartUpload>";
  for (size_t i = 0; i < sent_.size(); ++i) {
    xml += concat("<Part><PartNumber>", i + 1, "</PartNumber><ETag>", xml_escape(sent_[i].etag), "</ETag></Part>");
  }
  xml += "</CompleteMultipartUpload>";
  Reply reply;
  if (const Status held = part_.append(as_bytes(xml), client_->local()); !held) {
    reply.cause = held.error().message();
    return reply;
  }
  Request request = part_request();
  request.method = "POST";
  request.query = {{"uploadId", upload_id_}};
  request.headers = std::move(headers);
  request.reply_root = "CompleteMultipartUploadResult";
  reply = client_->send(request);
  if (reply.ok) upload_id_.clear();
  return reply;
}

LAKEKIT_INLINE Result<bool> Upload::is_ours() const {
  LAKEKIT_TRY(const auto there, Download::open(client_, object_, std::nullopt));
  uint64_t total = 0;
  for (const SentPart& part : sent_) total += part.size;
  if (there->size() != total) return false;
  if (placement_ == Placement::unique) return true;
  const ByteRange whole{0, total};
  there->will_read({&whole, 1});
  Buffer piece;
  uint64_t offset = 0;
  for (const SentPart& part : sent_) {
    Sha256 hash;
    for (const uint64_t end = offset + part.size; offset < end; offset += piece.size()) {
      LAKEKIT_CHECK(there->read(offset, std::min(end - offset, tail_size), piece));
      hash.add(piece.bytes());
    }
    if (hash.digest() != part.hash) return false;
  }
  return true;
}

LAKEKIT_INLINE Status Upload::settle(const Reply& reply) const {
  const std::string path = object_.path();
  // Even a first 412 may be our own doing: libcurl and proxies repeat a request whose connection broke.
  const bool taken = reply.status == 412;
  if (!taken && !reply.in_doubt && reply.code != "NoSuchUpload") return reply.error("write", path);
  const Result<bool> ours = is_ours();
  if (ours && *ours) return {};
  if (ours && placement_ == Placement::if_absent) return fail(Errc::already_exists, path, ": it exists already");
  if (placement_ == Placement::unique) return reply.error("write", path);
  // That it is not there now proves nothing: a delayed request can still arrive.
  const std::string& cause = taken && !ours ? ours.error().message() : reply.cause;
  return fail(Errc::outcome_unknown, path, ": the write may or may not have landed: ", cause,
              "; look before trying again");
}

LAKEKIT_INLINE Status Upload::close() {
  LAKEKIT_CHECK(append({}));
  usable_ = false;
  Fields headers;
  if (placement_ == Placement::if_absent) {
    LAKEKIT_CHECK(client_->check_conditional_writes(object_));
    headers["if-none-match"] = "*";
  }
  Reply reply;
  if (sent_.empty()) {
    Request request = part_request();
    request.headers = std::move(headers);
    reply = client_->send(request);
    sent_.push_back({part_.size(), part_.hash()});
  } else {
    LAKEKIT_CHECK(send_part());
    reply = complete(std::move(headers));
  }
  part_ = {};
  return reply.ok ? Status() : settle(reply);
}

}  // namespace lakekit::detail::s3
#endif
