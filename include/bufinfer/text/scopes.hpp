// The names of values and blocks while a text is read, including those used before their
// definition.
#pragma once

#include "bufinfer/ir/editor.hpp"
#include "bufinfer/text/live_names.hpp"
#include "bufinfer/text/scanner.hpp"

namespace bufinfer::detail {

/// `%name#member` where it is used.
struct Reference {
  std::string_view name;
  std::uint32_t member = 0;
  ValueId value{};        ///< Null if it is not defined yet.
  Type stated{};          ///< The type that the text gives it, while it is not defined.
  std::uint32_t slot = 0; ///< Its operand group, and later its place in the module's lists.
};

class Scopes {
public:
  Scopes(Scanner &scanner, Editor &target) : in(scanner), editor(target), values(target.store) {}

  void reserve(std::size_t names) { values.reserve(names); }

  /// What `leave` needs to know of the moment that a region was entered.
  struct Mark {
    RegionId outer;
    std::uint32_t references;
    std::uint32_t labels;
    std::uint32_t names;
  };

  Mark enter(Region region) {
    return {exchange(scope, region.id()), count(forward), count(forwardLabels), values.size()};
  }

  /// Resolves the early uses of the region's names; the others are left to the regions around it.
  void leave(Mark mark) {
    std::uint32_t kept = mark.references;
    for (std::uint32_t i = kept; i < forward.size(); ++i) {
      Reference reference = forward[i];
      resolve(reference);
      if (reference.value) {
        checkType(reference, reference.stated);
        editor.store.lists[reference.slot] = reference.value.index;
      } else if (!mark.outer) {
        in.failAt(reference.name.data() - 1,
                  concat({"use of undeclared SSA value name '%", reference.name, "'"}));
      } else {
        forward[kept++] = reference;
      }
    }
    forward.dropTo(kept);
    for (std::uint32_t i = mark.labels; i < forwardLabels.size(); ++i)
      if (!forwardLabels[i].region())
        in.failAt(in.placeOf(forwardLabels[i].data().name.offset - 1),
                  "reference to an undefined block");
    forwardLabels.dropTo(mark.labels);
    if (mark.outer)
      values.dropTo(mark.names);
    scope = mark.outer;
  }

  /// Reads `%name` or `%name#1`.
  Reference reference() {
    if (in.peek() != '%') {
      in.fail("expected SSA operand");
      return {};
    }
    Reference made{in.name()};
    if (in.peek() == '#' && isDigit(in.cursor()[1])) {
      in.moveTo(in.cursor() + 1);
      made.member = static_cast<std::uint32_t>(std::min<std::int64_t>(in.integer(), kNone));
    }
    resolve(made);
    return made;
  }

  Type typeOf(const Reference &reference) const {
    return reference.value ? editor.store.values[reference.value.index].type : Type();
  }

  void checkType(Reference &reference, Type stated) {
    reference.stated = stated;
    if (stated && reference.value && typeOf(reference) != stated)
      in.failAt(reference.name.data() - 1, concat({"use of value '%", reference.name,
                                                   "' expects different type than prior uses: '",
                                                   stated, "' vs '", typeOf(reference), "'"}));
  }

  /// Patches the operand at `slot` once the name is defined.
  void defer(Reference reference, std::uint32_t slot) {
    reference.slot = slot;
    forward.push_back(reference);
  }

  /// Names `size` consecutive values.
  void define(Name name, ValueId first, std::uint32_t size) {
    if (in.failed())
      return;
    const std::string_view text(in.placeOf(name.offset), name.size);
    if (!values.define(text, first, size))
      return in.failAt(text.data() - 1, concat({"redefinition of SSA value '%", text, "'"}));
    for (std::uint32_t i = 0; i < size; ++i)
      editor.store.valueNames[first.index + i] = {name.offset, name.size, size > 1 ? i : kNone};
  }

  /// Reads a name with its sigil.
  Name name(char sigil) {
    if (in.peek() != sigil)
      in.fail(sigil == '%' ? "expected SSA value name" : "expected block name");
    const std::string_view text = in.name();
    return text.empty() ? Name() : Name{in.offsetOf(&text.front()), count(text)};
  }

  /// Reads `^name`: a block of the current region, which is in no region until it is defined.
  BUFINFER_APART Block label() {
    const Name spelled = name('^');
    const std::string_view text = editor.store.text(spelled);
    const Block entry = Region(&editor.store, scope).entry();
    if (entry && editor.store.text(entry.data().name) == text)
      return entry;
    const auto matches = [&](const Label &l) {
      return l.scope == scope && editor.store.text(editor.store.blocks[l.block.index].name) == text;
    };
    const auto make = [&] {
      const Block block = editor.addBlock();
      editor.store.blocks.back().name = spelled;
      forwardLabels.push_back(block);
      return Label{block.id(), scope};
    };
    return {&editor.store,
            labels.intern(mixHash(hashText(text), scope.index), matches, make).block};
  }

private:
  struct Label {
    BlockId block;
    RegionId scope;
  };

  void resolve(Reference &reference) {
    const LiveNames::Definition *group = values.find(reference.name);
    if (!group)
      return;
    if (reference.member < group->size)
      reference.value = {group->first.index + reference.member};
    else
      in.failAt(reference.name.data() - 1, "reference to invalid result number");
  }

  Scanner &in;
  Editor &editor;
  RegionId scope;
  LiveNames values;
  HashTable<Label> labels;
  Vector<Reference> forward;
  Vector<Block> forwardLabels;
};

} // namespace bufinfer::detail
