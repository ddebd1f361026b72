// Programs repeat the same few types and dictionaries. This remembers which node a text was read
// as, so that the reader can pass over that text the next time.
#pragma once

#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/text/scanner.hpp"
#include "bufinfer/types/type.hpp"

#include <array>

namespace bufinfer::detail {

class Repeats {
public:
  /// All repeats together may stand for about `limit` bytes of output.
  Repeats(Scanner &scanner, std::uint64_t limit) : in(scanner), expansionLimit(limit) {}

  /// The text up to the next `close`, if that is near: a guess at the extent of what follows.
  std::string_view upTo(char close) const {
    const std::string_view near = in.rest().substr(0, 1024);
    return near.substr(0, near.find(close) + 1);
  }

  /// The same for `[[0, 1], [2]]`.
  std::string_view upToListOfLists() const {
    const std::string_view near = in.rest().substr(0, 128);
    const std::size_t close = near.find("]]");
    return near.substr(0, close == std::string_view::npos ? 0 : close + 2);
  }

  /// Null if `text` is not known. It points to null for a dictionary without entries.
  const Node *const *find(std::string_view text) const { return seen.find(text); }

  /// `node` has just been read, from the start of the guess `text` on. That is remembered only if
  /// reading stopped exactly at its end, so a wrong guess costs time and nothing else.
  void remember(std::string_view text, const Node *node) {
    if (!in.failed() && !text.empty() && in.since(&text.front()).size() == text.size())
      seen[text] = node;
  }

  /// Passes over `text`, which is known to spell `node`.
  const Node *skip(std::string_view text, const Node *node) {
    in.moveTo(text.data() + text.size());
    return reused(node);
  }

  /// The same for a type, which `skipIfRecent` then knows for a while.
  Type skipType(std::string_view text, const Node *node) {
    recentTypes[node->id % recentTypes.size()] = {node, text};
    return Type(skip(text, node));
  }

  /// Passes over `type` if it comes next, and is spelled as it was not long ago.
  bool skipIfRecent(Type type) {
    const RecentType &recent = recentTypes[type.id() % recentTypes.size()];
    const std::size_t size = recent.text.size();
    if (!type || recent.node != type.raw() || size > in.rest().size())
      return false;
    const std::string_view text(in.cursor(), size);
    const char after = in.cursor()[size];
    if (!sameText(text, recent.text) || inClass(after, kInIdentifier) || after == '<')
      return false;
    skip(text, recent.node);
    return true;
  }

  /// Counts a mention of a node that was read before. Output may spell it in full each time.
  const Node *reused(const Node *node) {
    expansion += node ? node->weight : 0;
    if (expansion > expansionLimit) [[unlikely]]
      in.fail("the uses of aliases expand to more than the limit for a text of this size");
    return node;
  }

private:
  struct RecentType {
    const Node *node = nullptr;
    std::string_view text;
  };

  Scanner &in;
  TextMap<const Node *> seen;
  std::array<RecentType, 64> recentTypes{}; ///< By id.
  std::uint64_t expansion = 0;
  std::uint64_t expansionLimit;
};

} // namespace bufinfer::detail
