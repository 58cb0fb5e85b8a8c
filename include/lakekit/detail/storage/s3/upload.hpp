// A new object, sent in one request or in parts.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lakekit/detail/storage/s3/client.hpp"

namespace lakekit::detail::s3 {

/// The bytes of one request, kept for its retries: in memory, or in a scratch file when memory is short.
class Part final : public ReadableFile {
 public:
  Status append(Bytes bytes, Storage& local);
  Digest hash() const { return hash_.digest(); }

  const std::string& path() const override { return name_; }
  uint64_t size() const override { return spill_ ? spill_->size() : held_.size(); }
  LAKEKIT_INLINE Status read_into(uint64_t offset, std::span<uint8_t> out) const override;

 private:
  std::string name_ = "upload";
  Buffer held_;
  std::unique_ptr<SpillFile> spill_;
  Sha256 hash_;
};

class Upload final : public WritableFile {
 public:
  Upload(std::shared_ptr<Client> client, Object object, Placement placement);
  LAKEKIT_INLINE ~Upload() override;

  LAKEKIT_INLINE Status append(Bytes bytes) override;
  LAKEKIT_INLINE Status close() override;
  LAKEKIT_INLINE bool limit_rate(uint64_t bytes_per_second) override;

 private:
  struct SentPart {
    uint64_t size = 0;
    Digest hash = {};
    std::string etag = {};
  };

  Status add(Bytes bytes);
  Request part_request() const;
  Status send_part();
  Reply complete(Fields headers);
  /// Whether the object that is there has our bytes. `Errc::not_found` if there is none.
  Result<bool> is_ours() const;
  /// The outcome, after a last request that did not report success.
  Status settle(const Reply& reply) const;

  std::shared_ptr<Client> client_;
  Object object_;
  Placement placement_;
  uint64_t send_rate_ = 0;
  Part part_;
  std::vector<SentPart> sent_;
  std::string upload_id_;  ///< While a multipart upload is open.
  bool usable_ = true;
};

}  // namespace lakekit::detail::s3
