// The output of the printer: tokens with the right spaces between them, and names.
#pragma once

#include "bufinfer/ir/handles.hpp"

#include <cstring>
#include <functional>

namespace bufinfer::detail {

class Writer {
public:
  Writer(const Storage &storage, const std::function<void(std::string_view)> &receiver)
      : store(storage), sink(receiver), buffer(kChunk, ' ') {
    // A value without a name gets its id, after more underscores than any name starts with.
    const auto avoid = [&](Name name) {
      const std::string_view text = store.text(name);
      if (text.starts_with(prefix) && text.find_first_not_of('_') != std::string_view::npos)
        prefix.assign(text.find_first_not_of('_') + 1, '_');
    };
    for (const Name name : store.valueNames)
      avoid(name);
    for (const BlockData &block : store.blocks)
      avoid(block.name);
  }

  /// Text with no space before it.
  void raw(std::string_view text) {
    if (text.size() > kChunk - used) [[unlikely]]
      return overflow(text);
    copyText(text, buffer.data() + used);
    used += text.size();
  }

  void raw(char c) {
    if (used == kChunk) [[unlikely]]
      flush();
    buffer[used++] = c;
  }

  BUFINFER_APART void flush() {
    sink({buffer.data(), used});
    used = 0;
  }

  /// A space, unless the last token holds the next one tight.
  void space() {
    if (!exchange(tight, false))
      raw(' ');
  }
  void glue() { tight = true; }

  void token(std::string_view text) {
    const char c = text.size() == 1 ? text[0] : '\0';
    if (c != ',' && c != ')' && c != ']' && c != '>')
      space();
    raw(text);
    tight = c == '(' || c == '[' || c == '<';
  }

  /// Deep nests are not indented further, which would make the text quadratic in size.
  BUFINFER_HOT void newline(unsigned depth) {
    constexpr std::string_view margin = "\n                                                  "
                                        "                              ";
    raw(margin.substr(0, 1 + (std::size_t{2} * depth)));
    glue();
  }

  BUFINFER_HOT void digits(std::int64_t number) {
    std::array<char, 24> text; // NOLINT(*-member-init)
    raw({text.data(), static_cast<std::size_t>(std::to_chars(text.begin(), text.end(), number).ptr -
                                               text.data())});
  }

  /// Each node is spelled once.
  BUFINFER_HOT void node(const Node *node) {
    space();
    Spelled &spelled = spellings[node ? node->id : 0];
    if (spelled.size == 0)
      spell(node, spelled);
    else
      raw({spelledText.data() + spelled.start, spelled.size});
  }

  /// Spells `value` out, even if an alias stands for it.
  void unaliased(Attribute value) {
    if (value.id() >= aliases.size() || aliases[value.id()].empty())
      return node(value.raw());
    space();
    raw(spellInFull(value.raw()));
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
    named('%', name, value.id().index);
    if (asUse && name.member != kNone) {
      raw('#');
      digits(name.member);
    }
  }

  void label(Block block) { named('^', block.data().name, block.id().index); }

  /// What `value` would print.
  std::string nameOf(Value value) const {
    const bool isNamed = value && store.valueNames[value.id().index].size != 0;
    return isNamed ? value.name() : concat({"%", prefix, value.id().index});
  }

  const Storage &store;

private:
  static constexpr std::size_t kChunk = std::size_t{1} << 16U;

  struct Spelled {
    std::size_t start = 0;
    std::size_t size = 0;
  };

  BUFINFER_APART void overflow(std::string_view text) {
    flush();
    if (text.size() > kChunk)
      sink(text);
    else
      used = text.copy(buffer.data(), text.size());
  }

  BUFINFER_APART void spell(const Node *node, Spelled &spelled) {
    const std::size_t start = spelledText.size();
    Speller(spelledText, aliases).spell(node);
    raw(std::string_view(spelledText).substr(start));
    if (spelledText.size() - start > kChunk) // A large constant is not worth keeping.
      spelledText.resize(start);
    spelled = {start, spelledText.size() - start};
  }

  void named(char sigil, Name name, std::uint32_t id) {
    space();
    raw(sigil);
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
  std::string buffer;
  std::size_t used = 0;
  bool tight = true;
  std::string prefix = "_";
  Vector<std::string_view> aliases; ///< By node.
  SideTable<Spelled> spellings;     ///< By node.
  std::string spelledText;
};

} // namespace bufinfer::detail
