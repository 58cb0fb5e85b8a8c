// The storage interface on S3.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "lakekit/api/core/config.hpp"
#include "lakekit/api/storage/s3_storage.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/environment.hpp"
#include "lakekit/detail/storage/file_system/file_system.hpp"
#include "lakekit/detail/storage/path.hpp"

#if LAKEKIT_WITH_S3 || defined(LAKEKIT_COMPILE_ONCE)  // otherwise nothing can call it, and it is slow to compile
#include "lakekit/detail/storage/s3/download.hpp"
#include "lakekit/detail/storage/s3/upload.hpp"
#include "lakekit/detail/storage/s3/wire.hpp"

namespace lakekit::detail::s3 {

/// Adds the entries of one page of a listing of `prefix`.
inline Status parse_listing(std::string_view xml, std::string_view prefix, std::vector<FileInfo>& out) {
  const bool encoded = xml_text(xml, "EncodingType") == "url";
  const auto name_in = [&](std::string_view element, std::string_view tag) {
    std::string key = xml_text(element, tag);
    if (encoded) {
      std::replace(key.begin(), key.end(), '+', ' ');
      key = percent_decode(key);
    }
    return key.starts_with(prefix) ? key.substr(prefix.size()) : "";
  };
  for (const std::string_view element : xml_elements(xml, "Contents")) {
    const auto size = parse_int(xml_text(element, "Size"));
    const auto modified = parse_xml_date(xml_text(element, "LastModified"));
    if (!size || *size < 0 || !modified) return fail(Errc::io, "the store's listing has an entry with no size or date");
    std::string name = name_in(element, "Key");
    // Consoles and Hadoop mark folders with empty keys that end in a slash.
    if (!name.empty() && !name.ends_with('/')) {
      out.push_back({std::move(name), static_cast<uint64_t>(*size), *modified});
    }
  }
  for (const std::string_view element : xml_elements(xml, "CommonPrefixes")) {
    const std::string name = name_in(element, "Prefix");
    if (name.size() > 1) out.push_back({.name = name.substr(0, name.size() - 1), .is_folder = true});
  }
  return {};
}

/// True if no key that sorts after `name` can be wanted. By its slash, the folder `a` comes after the file `a.b`, so
/// only what precedes such a character counts.
inline bool is_past(const ListOptions& options, std::string_view name) {
  const auto end =
      std::find_if(name.begin(), name.end(), [](char letter) { return static_cast<uint8_t>(letter) <= '/'; });
  return !options.before.empty() && std::string_view(name.begin(), end) >= options.before;
}

class ObjectStorage final : public Storage {
 public:
  explicit ObjectStorage(std::shared_ptr<Client> client) : client_(std::move(client)) {}

  Result<std::shared_ptr<ReadableFile>> open(std::string_view path, std::optional<uint64_t> size) override {
    LAKEKIT_TRY(Object object, file_at(path));
    LAKEKIT_TRY(auto file, Download::open(client_, std::move(object), size));
    return file;
  }

  Result<Buffer> read(std::string_view path) override {
    LAKEKIT_TRY(Object object, file_at(path));
    Reply reply = client_->send({.object = std::move(object), .max_reply = UINT64_MAX});
    if (!reply.ok) return reply.error("read", path);
    return reply.body.empty() ? Buffer::allocate(0) : std::move(reply.body);
  }

  Result<std::unique_ptr<WritableFile>> create(std::string_view path, Placement placement, Durability) override {
    LAKEKIT_TRY(Object object, file_at(path));
    return std::make_unique<Upload>(client_, std::move(object), placement);
  }

  Result<std::unique_ptr<SpillFile>> create_spill(std::string_view) override {
    return client_->local().create_spill(system_temporary_folder());
  }

  Result<std::vector<FileInfo>> list(std::string_view folder, const ListOptions& options) override {
    LAKEKIT_TRY(Request request, listing_of(folder));
    const std::string prefix = request.query["prefix"];
    if (!options.recursive) request.query["delimiter"] = "/";
    if (!options.after.empty()) request.query["start-after"] = prefix + options.after;
    std::vector<FileInfo> entries;
    while (true) {
      const Reply reply = client_->send(request);
      if (!reply.ok) return reply.error("list", folder);
      const std::string_view xml = reply.body.text();
      if (const Status parsed = parse_listing(xml, prefix, entries); !parsed) return parsed.error().at(folder);
      if (xml_text(xml, "IsTruncated") != "true" || (!entries.empty() && is_past(options, entries.back().name))) break;
      const std::string token = xml_text(xml, "NextContinuationToken");
      if (token.empty() || token == std::exchange(request.query["continuation-token"], token)) {
        return fail(Errc::io, folder, ": the store's listing is cut short, with no way to go on");
      }
    }
    // Keys sort with a folder's slash, and names without it.
    std::erase_if(entries, [&](const FileInfo& entry) { return !is_wanted(options, entry.name); });
    std::sort(entries.begin(), entries.end(), [](const FileInfo& a, const FileInfo& b) { return a.name < b.name; });
    return entries;
  }

  Result<std::optional<FileInfo>> stat(std::string_view path) override {
    LAKEKIT_TRY(const Object object, Object::at(path));
    FileInfo info{.name = std::string(file_name(path))};
    Reply head;
    if (!object.key.empty()) head = client_->send({.method = "HEAD", .object = object});
    if (head.ok) {
      info.size = static_cast<uint64_t>(parse_int(head.header("content-length")).value_or(0));
      info.modified = parse_http_date(head.header("last-modified")).value_or(now());
      return info;
    }
    // A refused HEAD gives no reason, and the listing will.
    const bool missing = object.key.empty() || head.status == 404;
    if (!missing && head.status != 403) return head.error("look at it", path);
    LAKEKIT_TRY(Request request, listing_of(path));
    request.query["max-keys"] = "1";
    const Reply listed = client_->send(request);
    if (!listed.ok) return listed.error("look at it", path);
    info.is_folder = object.key.empty() || !xml_elements(listed.body.text(), "Contents").empty();
    if (info.is_folder) return info;
    if (!missing) return head.error("look at it", path);
    return std::nullopt;
  }

  Status remove(std::string_view path) override {
    LAKEKIT_TRY(Object object, file_at(path));
    const Reply reply = client_->send({.method = "DELETE", .object = std::move(object)});
    if (!reply.ok && reply.kind != Errc::not_found) return reply.error("remove", path);
    return {};
  }

  Status rename(std::string_view from, std::string_view to) override {
    LAKEKIT_TRY(const Object source, file_at(from));
    LAKEKIT_TRY(Object target, file_at(to));
    const Reply reply = client_->send({
        .method = "PUT",
        .object = std::move(target),
        .headers = {{"x-amz-copy-source", encode_key(concat('/', source.bucket, '/', source.key))}},
        .reply_root = "CopyObjectResult",
    });
    if (!reply.ok) return reply.error(concat("move it to ", to), from);
    return remove(from);
  }

  Status sync_folder(std::string_view) override { return {}; }
  Result<std::string> canonical(std::string_view path) override { return normalize_path(path); }
  Timestamp now() override { return client_->now(); }
  void sleep(Duration duration) override { client_->local().sleep(duration); }

 private:
  /// A request without a key would act on the bucket itself.
  static Result<Object> file_at(std::string_view path) {
    LAKEKIT_TRY(Object object, Object::at(path));
    if (object.key.empty()) return fail(Errc::invalid_argument, path, ": this is a bucket, not a file");
    return object;
  }

  static Result<Request> listing_of(std::string_view folder) {
    LAKEKIT_TRY(Object object, Object::at(folder));
    if (!object.key.empty() && !object.key.ends_with('/')) object.key += '/';
    return Request{.object = {.bucket = object.bucket},
                   .query = {{"encoding-type", "url"}, {"list-type", "2"}, {"prefix", object.key}},
                   .reply_root = "ListBucketResult"};
  }

  std::shared_ptr<Client> client_;
};

LAKEKIT_INLINE std::shared_ptr<Storage> storage_of(std::shared_ptr<Client> client) {
  return std::make_shared<ObjectStorage>(std::move(client));
}

}  // namespace lakekit::detail::s3
#endif

namespace lakekit {

LAKEKIT_INLINE Result<std::shared_ptr<Storage>> s3_storage([[maybe_unused]] const S3Options& options) {
#if LAKEKIT_WITH_S3
  using namespace detail::s3;
  const Environment environment{.variable = detail::environment_variable, .local = local_storage()};
  LAKEKIT_TRY(Settings settings, resolve_settings(options, environment));
  LAKEKIT_TRY(auto transport, curl_transport(settings.options));
  return storage_of(std::make_shared<Client>(std::move(settings), std::move(transport), environment.local));
#else
  return detail::fail(Errc::unsupported, "this build has no S3; build with -DLAKEKIT_WITH_S3=1 and link libcurl");
#endif
}

}  // namespace lakekit
