// Loads libcurl when the first s3:// path is used. With the thirty libraries it brings, loading it at start-up would
// take longer than most commands on a local table. These definitions stand in for the library's at link time.

#include "lakekit/api/core/config.hpp"

#if LAKEKIT_WITH_S3 && defined(__linux__)

#include <curl/curl.h>
#include <dlfcn.h>

#include <cstdarg>

namespace {

void* curl_library() {
  static void* const library = [] {
    void* loaded = dlopen("libcurl.so.4", RTLD_LAZY);
    return loaded ? loaded : dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
  }();
  return library;
}

template <class Function>
Function* curl_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(curl_library(), name));
}

}  // namespace

#define REAL(name) curl_function<decltype(name)>(#name)
#undef curl_easy_setopt
#undef curl_easy_getinfo
// The signatures are libcurl's, whose enums are passed as they are.
#pragma GCC diagnostic ignored "-Wvarargs"

CURLcode curl_global_init(long flags) {
  return curl_library() ? REAL(curl_global_init)(flags) : CURLE_FAILED_INIT;
}

const char* curl_easy_strerror(CURLcode code) {
  return curl_library() ? REAL(curl_easy_strerror)(code) : "libcurl.so.4 is missing; install it";
}

CURL* curl_easy_init() {
  return REAL(curl_easy_init)();
}

void curl_easy_reset(CURL* handle) {
  REAL(curl_easy_reset)(handle);
}

void curl_easy_cleanup(CURL* handle) {
  REAL(curl_easy_cleanup)(handle);
}

CURLcode curl_easy_perform(CURL* handle) {
  return REAL(curl_easy_perform)(handle);
}

curl_slist* curl_slist_append(curl_slist* list, const char* text) {
  return REAL(curl_slist_append)(list, text);
}

void curl_slist_free_all(curl_slist* list) {
  REAL(curl_slist_free_all)(list);
}

// An option's number tells the type of its value.
CURLcode curl_easy_setopt(CURL* handle, CURLoption option, ...) {
  const auto set = REAL(curl_easy_setopt);
  const int type = option - option % CURLOPTTYPE_OBJECTPOINT;
  va_list value;
  va_start(value, option);
  const CURLcode code = type == CURLOPTTYPE_LONG    ? set(handle, option, va_arg(value, long))
                        : type == CURLOPTTYPE_OFF_T ? set(handle, option, va_arg(value, curl_off_t))
                                                    : set(handle, option, va_arg(value, void*));
  va_end(value);
  return code;
}

CURLcode curl_easy_getinfo(CURL* handle, CURLINFO what, ...) {
  va_list out;
  va_start(out, what);
  const CURLcode code = REAL(curl_easy_getinfo)(handle, what, va_arg(out, void*));
  va_end(out);
  return code;
}

#endif
