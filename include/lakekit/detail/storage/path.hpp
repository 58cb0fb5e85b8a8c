// Paths and URLs as text.
#pragma once

#include <string>
#include <string_view>

namespace lakekit::detail {

/// True on Windows for a path that starts with a letter and a colon.
bool has_drive(std::string_view path);
/// The length of what makes a local path absolute: `/`, and on Windows also `C:/` or `//server/share`. Else 0.
size_t root_size(std::string_view path);
/// A local path as the library spells it. On Windows that is with `/`, without `\\?\`, and `C:./a` for `C:a`.
std::string local_spelling(std::string_view path);

/// `folder/name`, with one slash between. Either may be empty.
std::string join_path(std::string_view folder, std::string_view name);
/// All before the last slash: "" for `a`, and `/` for `/a`.
std::string_view parent_path(std::string_view path);
/// All after the last slash.
std::string_view file_name(std::string_view path);
/// True if two canonical paths are one, or one lies in the other.
bool paths_overlap(std::string_view a, std::string_view b);

/// `s3` for `s3://bucket/key` and `file` for `file:/a`; "" for a plain path.
std::string_view url_scheme(std::string_view url);
/// True for `s3`, and for `s3a` and `s3n`, as Hadoop spells it.
bool is_s3_scheme(std::string_view scheme);
/// A plain path, or an `s3://` one, without `.`, `..`, doubled slashes or a trailing slash.
std::string normalize_path(std::string_view path);

/// The storage path of `uri`, a percent-encoded path from a log: relative to `root`, or absolute as `/a`, `file:/a`,
/// `file:///a`, `s3://b/k` or `s3a://b/k`. It is decoded once.
std::string resolve_uri(std::string_view root, std::string_view uri);
/// A canonical storage path as an absolute, percent-encoded URI.
std::string absolute_uri(std::string_view canonical_path);

/// True for the name that a file has until it is placed: `.NAME.RANDOM.tmp`. A crash can leave one behind.
bool is_temporary_name(std::string_view name);

}  // namespace lakekit::detail
