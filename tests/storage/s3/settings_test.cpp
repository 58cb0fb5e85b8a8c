#include "storage/s3/scripted_store.hpp"

namespace settings_test {

using namespace lakekit;
using namespace testing;

std::string key_in_use(ScriptedStore& store, const S3Options& options = {}) {
  return must(must(store.settings(options)).options.credentials()).key_id;
}

std::string url_for(ScriptedStore& store, std::string_view path) {
  store.script = {answer(200)};
  must(store.storage()->read(path));
  return store.requests.back().url;
}

TEST_CASE("keys come from the callback, a named profile, the variables, then the default profile") {
  ScriptedStore store;
  CHECK(key_in_use(store).empty());
  put_text(*store.machine.storage(), "/home/.aws/credentials",
           "\xEF\xBB\xBF[default]\r\naws_access_key_id=D\r\n# note\r\n[ edge ]\r\nAWS_Access_Key_Id = E ; old\r\n");
  put_text(*store.machine.storage(), "/home/.aws/config", "[profile edge]\nregion = eu-west-1\n");
  CHECK(key_in_use(store) == "D");
  store.variables["AWS_PROFILE"] = "edge";
  CHECK(key_in_use(store) == "E");
  CHECK(must(store.settings()).options.region == "eu-west-1");
  store.variables["AWS_ACCESS_KEY_ID"] = "V\n";
  CHECK(key_in_use(store) == "V");
  CHECK(key_in_use(store, {.profile = "default"}) == "D");
  CHECK(key_in_use(store, {.credentials = [] { return S3Credentials{.key_id = "C"}; }}) == "C");
}

TEST_CASE("keys that rotate in the profile file are picked up") {
  ScriptedStore store;
  const auto credentials = must(store.settings()).options.credentials;
  put_text(*store.machine.storage(), "/home/.aws/credentials", "[default]\naws_access_key_id=new");
  CHECK(must(credentials()).key_id == "new");
}

TEST_CASE("settings that cannot work are refused before any request") {
  ScriptedStore store;
  check_fails(store.settings({.profile = "absent"}), Errc::invalid_argument, "no profile 'absent'");
  check_fails(store.settings({.region = "a/b"}), Errc::invalid_argument, "not a region");
  for (const char* endpoint :
       {"store.invalid:9000", "ftp://store.invalid", "https://me:hush@store.invalid", "http://"}) {
    check_fails(store.settings({.endpoint = endpoint}), Errc::invalid_argument, "must look like");
  }
  check_fails(store.storage()->read("s3://a b/k"), Errc::invalid_argument, "not a bucket name");
  check_fails(store.storage()->remove("s3://bucket"), Errc::invalid_argument, "a bucket, not a file");
  CHECK(open_storage("s3://id:hush/@bucket/t", store.storage()).error().message().find("hush") == std::string::npos);
  put_text(*store.machine.storage(), "/home/.aws/config", "[default]\nsso_session = corp");
  check_fails(store.storage()->read("s3://b/k"), Errc::unsupported, "sso_session");
  store.variables["AWS_ACCESS_KEY_ID"] = "id\r\nx: y";
  check_fails(store.storage()->read("s3://b/k"), Errc::invalid_argument, "need both");
  store.variables["AWS_SECRET_ACCESS_KEY"] = "hush";
  check_fails(store.storage()->read("s3://b/k"), Errc::invalid_argument, "control character");
  CHECK(store.requests.empty());
}

TEST_CASE("the bucket goes in the host name only where that works") {
  ScriptedStore store;
  store.variables["AWS_ENDPOINT_URL"] = "http://store.invalid:9000/base/";
  CHECK(url_for(store, "s3://b/p=a%2F b+") == "http://store.invalid:9000/base/b/p%3Da%252F%20b%2B");
  store.variables = {{"AWS_REGION", "eu-west-1"}};
  CHECK(url_for(store, "s3://b/k") == "https://b.s3.eu-west-1.amazonaws.com/k");
  CHECK(url_for(store, "s3://b.c/k") == "https://s3.eu-west-1.amazonaws.com/b.c/k");
}

}  // namespace settings_test
