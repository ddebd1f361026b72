#include "bufinfer/support/shared.hpp"
#include "harness/catch.hpp"

namespace bufinfer::test {
namespace {

struct Counter {
  std::shared_ptr<int> alive;
};
struct TaggedCounter : Counter {
  int number = 1;
};

TEST_CASE("A shared object lives until its last owner goes, whichever part that points to") {
  const auto alive = std::make_shared<int>();
  auto whole = detail::makeShared<TaggedCounter>();
  whole->alive = alive;
  detail::Shared<const Counter> base = whole;
  detail::Shared<int> part(whole, &whole->number);
  whole = {};
  CHECK(!whole);
  CHECK(base->alive == alive);
  base = {};
  CHECK(*part == 1);
  std::shared_ptr<int> standard = part;
  part = {};
  CHECK(alive.use_count() == 2);
  standard.reset();
  CHECK(alive.use_count() == 1);
}

} // namespace
} // namespace bufinfer::test
