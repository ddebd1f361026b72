#include "bufinfer/support/json.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {
namespace {

std::string asJson(std::string_view text) {
  std::string out;
  JsonWriter(out).string(text);
  return out;
}

TEST_CASE("JsonWriter places the commas") {
  std::string out;
  JsonWriter json(out);
  json.beginObject().key("a").beginArray().number(-1).boolean(true).newline().null().endArray();
  json.key("b").beginObject().endObject().key("c").beginArray().endArray().endObject();
  CHECK(out == "{\"a\":[-1,true,\nnull],\"b\":{},\"c\":[]}");
}

TEST_CASE("JSON strings escape quotes and control bytes") {
  CHECK(asJson("a\"b\\") == R"("a\"b\\")");
  CHECK(asJson(std::string_view("\n\0\x1f", 3)) == R"("\u000a\u0000\u001f")");
}

TEST_CASE("JSON strings keep UTF-8 and replace each byte that is none") {
  for (const std::string valid :
       {"\xC3\xA9", "\xE2\x82\xAC", "\xF0\x9F\x98\x80", "\xF4\x8F\xBF\xBF"})
    CHECK(asJson(valid) == '"' + valid + '"');
  // Stray, cut short, overlong, a surrogate, past U+10FFFF.
  for (const std::string bytes : {"\x80", "\xFF", "\xE2\x82", "\xC0\x80", "\xE0\x80\x80",
                                  "\xF0\x80\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    std::string expected = "\"";
    for (std::size_t i = 0; i < bytes.size(); ++i)
      expected += "\xEF\xBF\xBD";
    CHECK(asJson(bytes) == expected + '"');
  }
}

TEST_CASE("A diagnostic in JSON has its notes, and null for a missing location") {
  std::string out;
  JsonWriter(out).diagnostic({{"f", 2, 3}, "bad", {{{}, "see"}}});
  CHECK(out == R"({"message":"bad","location":{"file":"f","line":2,"column":3},)"
               R"("notes":[{"message":"see","location":null}]})");
}

} // namespace
} // namespace bufinfer::test
