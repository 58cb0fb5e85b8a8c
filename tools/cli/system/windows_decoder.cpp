// Text in the code pages of Windows.

#ifdef _WIN32

#include <algorithm>

#include "cli/system/system.hpp"
#include "cli/system/windows_api.hpp"
#include "lakekit/detail/core/strings.hpp"
#include "lakekit/detail/platform/win32.hpp"

namespace lakekit::cli {
namespace {

constexpr size_t longest_character = 4;

/// For the names that iconv knows best, and for any code page as `cp850`. 0 for others.
UINT code_page_of(std::string_view encoding) {
  std::string name = detail::to_lower(encoding);
  std::erase_if(name, [](char letter) { return letter == '-' || letter == '_'; });
  constexpr std::pair<std::string_view, UINT> named[] = {
      {"utf8", CP_UTF8}, {"ascii", 20127},     {"usascii", 20127}, {"latin1", 28591}, {"latin2", 28592},
      {"latin9", 28605}, {"shiftjis", 932},    {"sjis", 932},      {"eucjp", 20932},  {"gbk", 936},
      {"gb2312", 936},   {"gb18030", 54936},   {"big5", 950},      {"euckr", 949},    {"koi8r", 20866},
      {"koi8u", 21866},  {"macintosh", 10000}, {"tis620", 874},
  };
  for (const auto& [known, page] : named) {
    if (name == known) return page;
  }
  constexpr std::pair<std::string_view, UINT> numbered[] = {{"cp", 0}, {"windows", 0}, {"ibm", 0}, {"iso8859", 28590}};
  for (const auto& [prefix, base] : numbered) {
    const int64_t number = name.starts_with(prefix) ? detail::parse_int(name.substr(prefix.size())).value_or(0) : 0;
    if (number > 0 && number < 65536) return base + static_cast<UINT>(number);
  }
  return 0;
}

/// False, with nothing appended, unless `bytes` are whole characters.
bool append_decoded(UINT page, std::string_view bytes, std::string& utf8) {
  const auto size = static_cast<int>(bytes.size());
  std::wstring wide(bytes.size(), L'\0');
  const int made = MultiByteToWideChar(page, MB_ERR_INVALID_CHARS, bytes.data(), size, wide.data(), size);
  utf8 += detail::win32::to_utf8({wide.data(), static_cast<size_t>(made)});
  return made != 0;
}

Result<size_t> decode(UINT page, const std::string& encoding, std::string_view bytes, std::string& utf8) {
  // The last character may be cut off.
  for (size_t cut = 0; cut < std::min(longest_character, bytes.size()); ++cut) {
    if (append_decoded(page, bytes.substr(0, bytes.size() - cut), utf8)) return bytes.size() - cut;
  }
  // Windows does not say where the fault is, so it is looked for a character at a time.
  size_t done = 0;
  for (size_t length = 1; done + length <= bytes.size(); ++length) {
    if (append_decoded(page, bytes.substr(done, length), utf8)) {
      done += std::exchange(length, 0);
    } else if (length == longest_character) {
      return detail::fail(Errc::invalid_data, "byte 0x", detail::to_hex(detail::as_bytes(bytes.substr(done, 1))),
                          " is not ", encoding);
    }
  }
  return done;
}

}  // namespace

Result<TextDecoder> system_decoder(const std::string& encoding) {
  const UINT page = code_page_of(encoding);
  // The code pages that shift between states refuse the strict flag, and could not be decoded in pieces anyway.
  if (std::string letter; page == 0 || !append_decoded(page, "A", letter)) {
    return detail::fail(Errc::invalid_argument, "the system knows no encoding ", detail::quote(encoding),
                        "; name a code page, such as cp1252");
  }
  return [page, encoding](std::string_view bytes, std::string& utf8) { return decode(page, encoding, bytes, utf8); };
}

}  // namespace lakekit::cli

#endif
