#include "bufinfer/support/result.hpp"
#include "bufinfer/support/source.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {
namespace {

TEST_CASE("A diagnostic shows its source lines with carets") {
  const Source source("in.mlir", "one\r\n\t\xC3\xA9 two");
  const Diagnostic error{source.locate(9), "bad", {{source.locate(0), "see"}}};
  CHECK(error.str() == "in.mlir:2:5: error: bad\n\t\xC3\xA9 two\n\t  ^\n"
                       "in.mlir:1:1: note: see\none\n^\n");
  CHECK(Diagnostic{{}, "bad"}.str() == "error: bad\n");
}

TEST_CASE("A very long line is cut around the caret") {
  const Source source("in", std::string(5000, 'a') + 'X' + std::string(5000, 'a'), 10);
  const Location place = source.locate(5000);
  CHECK(place.str() == "in:10:5001");
  CHECK(place.excerpt.size() < 400);
  CHECK(place.excerpt.at(place.caret) == 'X');
  CHECK(source.locate(20000).line == 0);
}

TEST_CASE("A result holds a value or a shared diagnostic") {
  const Result<int> good = 3;
  const Result<int> bad = Diagnostic{{}, "bad"};
  const Status passedOn = bad.sharedError();
  CHECK((good && *good == 3 && good.error().message.empty()));
  CHECK((!bad && *bad == 0));
  CHECK(&passedOn.error() == &bad.error());
}

} // namespace
} // namespace bufinfer::test
