// The output of the printer: tokens with the right spaces between them, and names.
#pragma once

#include "bufinfer/ir/handles.hpp"

#include <cstring>
#include <functional>

namespace bufinfer::detail {

class Writer {
public:
  Writer(const Storage &storage, const std::function<void(std::string_view)> &receiver)
      : store(storage), sink(receiver) {
    buffer.reserve(kChunk);
    at = buffer.data();
    end = at + kChunk;
    // A value without a name gets its id, after more underscores than any name starts with.
    const auto avoid = [&](Name name) {
      const std::string_view text = store.text(name);
      if (text.starts_with('_') && text.starts_with(prefix) &&
          text.find_first_not_of('_') != std::string_view::npos)
        prefix.assign(text.find_first_not_of('_') + 1, '_');
    };
    for (const Name name : store.valueNames)
      avoid(name);
    for (const BlockData &block : store.blocks)
      avoid(block.name);
  }

  Writer(const Writer &) = delete;
  Writer &operator=(const Writer &) = delete;
  ~Writer() = default;

  /// Text with no space before it.
  void raw(std::string_view text) { put(false, text); }

  void raw(char c) {
    if (at == end) [[unlikely]]
      flush();
    *at++ = c;
  }

  BUFINFER_APART void flush() {
    sink({buffer.data(), static_cast<std::size_t>(at - buffer.data())});
    at = buffer.data();
  }

  /// Text after a space, unless the last token holds it tight.
  void word(std::string_view text) { put(!exchange(tight, false), text); }
  void glue() { tight = true; }

  void token(std::string_view text) {
    if (text.size() != 1)
      return word(text);
    const std::uint8_t spacing = kSpacings[static_cast<unsigned char>(text[0])];
    const bool spaced = !tight && spacing != kCloses;
    tight = spacing == kOpens;
    put(spaced, text);
  }

  /// Deep nests are not indented further, which would make the text quadratic in size.
  BUFINFER_HOT void newline(unsigned depth) {
    constexpr std::string_view margin = "\n                                                  "
                                        "                              ";
    raw(margin.substr(0, 1 + (std::size_t{2} * depth)));
    glue();
  }

  void number(std::int64_t number) { digits(number, !exchange(tight, false)); }

  BUFINFER_HOT void digits(std::int64_t number, bool spaced = false) {
    std::array<char, 24> text; // NOLINT(*-member-init)
    put(spaced,
        {text.data(), static_cast<std::size_t>(std::to_chars(text.begin(), text.end(), number).ptr -
                                               text.data())});
  }

  /// Each node is spelled once.
  BUFINFER_HOT void node(const Node *node) {
    const Spelled spelled = spellings.lookup(node ? node->id : 0);
    if (spelled.size == 0)
      return spell(node);
    word({spelledText.data() + spelled.start, spelled.size});
  }

  /// `[1, 2]` for an `array<i64: 1, 2>`. That is spelled once too.
  void ints(Attribute list) {
    Spelled &spelled = bareLists[list.id()];
    if (spelled.size == 0)
      spelled = spellBare(list.ints());
    word({spelledText.data() + spelled.start, spelled.size});
  }

  /// Spells `value` out, even if an alias stands for it.
  void unaliased(Attribute value) {
    if (value.id() >= aliases.size() || aliases[value.id()].empty())
      return node(value.raw());
    word(spellInFull(value.raw()));
  }

  /// `#name = value`. From now on the name stands for the value.
  void alias(const Alias &alias) {
    raw(alias.name);
    raw(" = ");
    raw(spellInFull(alias.value));
    raw('\n');
    if (alias.value->parts.empty() || alias.afterOps || alias.value->kind == Kind::Int ||
        alias.value->kind == Kind::String || alias.value->kind == Kind::Symbol)
      return;
    if (aliases.size() <= alias.value->id)
      aliases.resize(alias.value->id + std::size_t{1});
    aliases[alias.value->id] = alias.name;
  }

  /// `%name`; with `#1` if `asUse` and it is in a group.
  BUFINFER_HOT void value(Value value, bool asUse = true) {
    const Name name = value ? store.valueNames[value.id().index] : Name();
    if (asUse && name.member != kNone)
      return member(name, value.id().index);
    named('%', name, value.id().index);
  }

  void label(Block block) { named('^', block.data().name, block.id().index); }

  /// What `value` would print.
  std::string nameOf(Value value) const {
    const bool isNamed = value && store.valueNames[value.id().index].size != 0;
    return isNamed ? value.name() : concat({"%", prefix, value.id().index});
  }

  const Storage &store;

private:
  static constexpr std::size_t kChunk = std::size_t{1} << 15U;

  struct Spelled {
    std::size_t start = 0;
    std::size_t size = 0;
  };

  static constexpr std::uint8_t kOpens = 1;  ///< No space follows.
  static constexpr std::uint8_t kCloses = 2; ///< No space comes before.
  static constexpr auto kSpacings = [] {
    std::array<std::uint8_t, 256> all{};
    all['('] = all['['] = all['<'] = kOpens;
    all[','] = all[')'] = all[']'] = all['>'] = kCloses;
    return all;
  }();

  /// All output goes through here. What is rare comes last in it, so that the rest needs no frame.
  void put(bool spaced, std::string_view text) {
    char *to = at;
    if (text.size() >= static_cast<std::size_t>(end - to)) [[unlikely]]
      return overflow(spaced, text);
    *to = ' ';
    to += spaced ? 1 : 0;
    at = to + text.size();
    copyText(text, to);
  }

  BUFINFER_APART void overflow(bool spaced, std::string_view text) {
    if (spaced)
      raw(' ');
    flush();
    if (text.size() > kChunk)
      sink(text);
    else
      at += text.copy(at, text.size());
  }

  BUFINFER_APART void spell(const Node *node) {
    const std::size_t start = spelledText.size();
    Speller(spelledText, aliases).spell(node);
    word(std::string_view(spelledText).substr(start));
    if (spelledText.size() - start > kChunk) // A large constant is not worth keeping.
      spelledText.resize(start);
    spellings[node ? node->id : 0] = {start, spelledText.size() - start};
  }

  BUFINFER_APART Spelled spellBare(Ints numbers) {
    const std::size_t start = spelledText.size();
    spelledText += '[';
    for (std::size_t i = 0; i < numbers.size(); ++i)
      appendNumber(spelledText += i == 0 ? "" : ", ", numbers[i]);
    spelledText += ']';
    return {start, spelledText.size() - start};
  }

  /// A name from the source has its sigil before it there.
  void named(char sigil, Name name, std::uint32_t id) {
    if (name.size == 0 || name.offset >= kNotInSource)
      return madeUpName(sigil, name, id);
    word({source + name.offset - 1, name.size + std::size_t{1}});
  }

  BUFINFER_APART void member(Name name, std::uint32_t id) {
    named('%', name, id);
    raw('#');
    digits(name.member);
  }

  BUFINFER_HOT void madeUpName(char sigil, Name name, std::uint32_t id) {
    word({&sigil, 1});
    if (name.size != 0)
      return raw(store.text(name));
    raw(prefix);
    digits(id);
  }

  BUFINFER_APART std::string spellInFull(const Node *node) {
    std::string text;
    Speller(text, aliases).spellOut(*node);
    return text;
  }

  const std::function<void(std::string_view)> &sink;
  const char *source = store.source ? store.source->text().data() : nullptr;
  Vector<char> buffer; ///< Only its capacity is used, so a short text touches little of it.
  char *at = nullptr;
  char *end = nullptr;
  bool tight = true;
  std::string prefix = "_";
  Vector<std::string_view> aliases; ///< By node.
  SideTable<Spelled> spellings;     ///< By node.
  SideTable<Spelled> bareLists;     ///< By node.
  std::string spelledText;
};

} // namespace bufinfer::detail
