// Fuzzes what an S3 server can say: the XML reader, dates, and each operation's reading of statuses and headers.
// A 0xff byte parts the replies. Each is a byte for its status, a line for each header, and then its body.

#include <cstdlib>

#include "lakekit/api/storage/fault_storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/storage/s3/client.hpp"
#include "lakekit/detail/storage/s3/wire.hpp"

namespace {

using namespace lakekit;
using namespace lakekit::detail;

constexpr int statuses[] = {200, 200, 200, 206, 206, 204, 301, 400, 403, 404, 409, 412, 416, 500, 501, 0};
constexpr const char* header_names[] = {"content-range", "content-length", "etag",
                                        "last-modified", "date",           "x-amz-bucket-region"};
constexpr const char* tags[] = {"ListBucketResult",
                                "Contents",
                                "Key",
                                "Size",
                                "LastModified",
                                "CommonPrefixes",
                                "Prefix",
                                "EncodingType",
                                "IsTruncated",
                                "NextContinuationToken",
                                "Code",
                                "Message",
                                "Region",
                                "UploadId",
                                "CopyObjectResult"};
constexpr const char* phrases[] = {
    "<Size>1</Size><LastModified>2024-01-31T08:15:00.250Z</LastModified>",
    "<Contents><Key>t/a%2F+&#65;</Key><Size>1</Size><LastModified>2024-01-31T08:15:00Z</LastModified></Contents>",
    "<CommonPrefixes><Prefix>t/b/</Prefix></CommonPrefixes>",
    "<NextContinuationToken>a b</NextContinuationToken>",
    "<Contents><Key>t/",
    "</Key></Contents>",
    "<IsTruncated>true</IsTruncated>",
    "<EncodingType>url</EncodingType>",
    "2024-01-31T08:15:00.250Z",
    "Wed, 31 Jan 2024 08:15:00 GMT",
    "bytes 0-3/4",
    "&#x10ffff;",
    "&amp;",
    "key-secret"};

/// Bytes from 0x80 on stand for the protocol's words, which chance would take long to spell.
std::string spelt_out(std::string_view input) {
  std::string text;
  for (const char letter : input) {
    const size_t word = static_cast<uint8_t>(letter) ^ 0x80u;
    if (word < 2 * std::size(tags)) {
      text += concat(word % 2 == 0 ? "<" : "</", tags[word / 2], '>');
    } else if (word - 2 * std::size(tags) < std::size(phrases)) {
      text += phrases[word - 2 * std::size(tags)];
    } else {
      text += letter;
    }
  }
  return text;
}

class FuzzedStore final : public s3::Transport {
 public:
  explicit FuzzedStore(std::string_view input) : replies_(split(input, '\xff')) {}

  Result<s3::HttpReply> exchange(const s3::HttpRequest& request) override {
    // Nothing that a server says may steer a request to another host, or break its line.
    if (!request.url.starts_with("http://store.invalid/b/") || request.url.find_first_of(" \r\n") != request.url.npos)
      std::abort();
    if (next_ == replies_.size() || replies_[next_].empty()) return s3::HttpReply{.failure = "the line went dead"};
    const std::string_view input = replies_[next_++];
    s3::HttpReply reply = {.status = statuses[static_cast<uint8_t>(input[0]) % std::size(statuses)]};
    const std::string text = spelt_out(input.substr(1));
    std::string_view rest = text;
    for (const char* name : header_names) {
      const size_t end = rest.find('\n');
      if (end == rest.npos) break;
      reply.headers[name] = rest.substr(0, end);
      rest.remove_prefix(end + 1);
    }
    const bool in_listing = static_cast<uint8_t>(input[0]) < 0x80 && request.url.find("list-type") != request.url.npos;
    const std::string body = in_listing ? concat("<ListBucketResult>", rest, "</ListBucketResult>") : std::string(rest);
    LAKEKIT_TRY(reply.body, Buffer::copy_of(as_bytes(body)));
    return reply;
  }

 private:
  std::vector<std::string_view> replies_;
  size_t next_ = 0;
};

std::shared_ptr<Storage> storage_that_hears(std::string_view input) {
  const auto keys = [] { return S3Credentials{"key-id", "key-secret"}; };
  const s3::Settings settings = {.options = {.region = "us-east-1", .credentials = keys, .attempts = 2},
                                 .scheme = "http",
                                 .host = "store.invalid",
                                 .bucket_in_host = false};
  return s3::storage_of(
      std::make_shared<s3::Client>(settings, std::make_shared<FuzzedStore>(input), FaultStorage().storage()));
}

Status list_in_order(Storage& storage) {
  LAKEKIT_TRY(const std::vector<FileInfo> entries, storage.list("s3://b/t"));
  for (size_t index = 0; index < entries.size(); ++index) {
    if (entries[index].name.empty() || (index > 0 && entries[index].name < entries[index - 1].name)) std::abort();
  }
  return {};
}

Status run_operation(Storage& storage, uint8_t choice) {
  const std::string_view path = "s3://b/t/f";
  switch (choice % 6) {
    case 0:
      LAKEKIT_CHECK(storage.stat(path));
      return {};
    case 1: {
      LAKEKIT_TRY(const auto file, storage.open(path, choice < 0x80 ? std::nullopt : std::optional<uint64_t>(4)));
      Buffer start;
      return file->read(0, std::min<uint64_t>(file->size(), 4), start);
    }
    case 2:
      return storage.put_if_absent(path, as_bytes("ours"), Durability::full);
    case 3:
      return storage.rename(path, "s3://b/t/g");
    default:
      return list_in_order(storage);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const std::string_view input = as_text({data + 1, size - 1});
  const std::string text = spelt_out(input);
  if (s3::xml_text(concat("<a>", s3::xml_escape(text), "</a>"), "a") != text) std::abort();
  s3::parse_xml_date(text);
  s3::parse_http_date(text);
  const Status outcome = run_operation(*storage_that_hears(input), data[0]);
  if (!outcome && outcome.error().message().find("key-secret") != std::string::npos) std::abort();
  return 0;
}
