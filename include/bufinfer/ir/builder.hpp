// Builds IR. Each dialect adds functions on top of it, such as `scf::forLoop(builder, ...)`.
//
// A wrong call never has undefined behaviour: it leaves IR that `verify` refuses.
#pragma once

#include "bufinfer/ir/editor.hpp"

#include <utility>

namespace bufinfer {

/// A parameter for any list of values: one value (none if it is null), a braced list, a vector, a
/// range, or the results of an op. It borrows what it is given.
class Values {
public:
  Values() = default;
  Values(Value value) : range(value.storage(), value.id().index, value ? 1 : 0, false) {}
  Values(ValueRange values) : range(values) {}
  Values(Op op) : range(op.results()) {}
  Values(std::initializer_list<Value> values) : list(values) {}
  Values(Span<Value> values) : list(values) {}
  Values(const std::vector<Value> &values) : list(values) {}

  std::uint32_t size() const { return list.empty() ? range.size() : detail::count(list); }
  bool empty() const { return size() == 0; }
  /// Null past the end.
  Value operator[](std::size_t i) const { return i < list.size() ? list[i] : range[i]; }
  detail::IndexIterator<Values, Value> begin() const { return {*this, 0}; }
  detail::IndexIterator<Values, Value> end() const { return {*this, size()}; }

  std::vector<Type> types() const { return detail::typesIn(*this); }

private:
  ValueRange range;
  Span<Value> list;
};

/// A list that owns its values. A region's callback names it to return a braced list, of which C++
/// deduces no type: `[&](ValueRange arguments) -> ValueList { return {a, b}; }`.
using ValueList = std::vector<Value>;

/// The parts of a new op.
struct OpSpec {
  /// One entry for each group of the op's signature. Unless it has several groups of open size,
  /// any split will do.
  Span<Values> operands{};
  Span<Type> results{};
  Attribute properties{}; ///< A dictionary of the attributes that the op's syntax spells out.
  Attribute attributes{}; ///< A dictionary of the others.
  Span<Region> regions{};
  Span<Block> successors{};
  bool generic = false; ///< Print it in generic form even if it has a syntax.
};

/// The alignment of new buffers, in bytes, unless the options give another.
inline constexpr std::int64_t kDefaultAlignment = 64;

/// Appends ops to one block after another. A region is built before the op that owns it.
class Builder {
public:
  explicit Builder(Module &module) : editor(module.storage()), current(module.body()) {}

  Context &context() const { return *editor.store.context; }
  Attribute dictionary(Span<NamedAttribute> entries) const { return context().dictionary(entries); }

  /// What `make` returns, which must be the same each time: it is called only now and then.
  /// Each `key`, the address of something lasting, stands for one attribute.
  template <class Make> Attribute remember(const void *key, const Make &make) {
    Remembered &slot = remembered[detail::hashPointer(0, key) % remembered.size()];
    if (slot.key != key)
      slot = {key, make()};
    return slot.attribute;
  }

  /// The alignment that new buffers should have, or 0 for none.
  std::int64_t bufferAlignment() const { return alignment; }

  /// The block that new ops go to the end of.
  Block block() const { return current; }
  void setBlock(Block block) {
    if (owns(block.storage(), "a block"))
      current = block;
  }

  /// Gives the ops that follow this location.
  void setLocation(std::string_view file, std::uint32_t line, std::uint32_t column) {
    std::string text = "loc(";
    detail::appendQuoted(text, file);
    loc = context().opaqueAttr(detail::concat({text, ":", line, ":", column, ")"}));
    position = detail::kNotInSource + detail::count(editor.store.locations);
    editor.store.locations.push_back({std::string(file), line, column});
  }

  BUFINFER_HOT Op create(const OpDefinition &definition, const OpSpec &spec) {
    detail::OpData &data = editor.startOp(definition, position);
    data.properties = owns(spec.properties) ? spec.properties : Attribute();
    data.attributes = owns(spec.attributes) ? spec.attributes : Attribute();
    data.generic = spec.generic;
    for (const Values &group : spec.operands)
      for (const Value value : group)
        editor.pushOperand(data, value.storage() == &editor.store ? value.id() : ValueId());
    for (const Block successor : spec.successors)
      editor.pushSuccessor(data, successor.storage() == &editor.store ? successor.id() : BlockId());
    for (const Region region : spec.regions)
      editor.pushRegion(data, isAdoptable(region) ? region : editor.addRegion());
    if (definition.operands.needsSizes()) {
      detail::Editor::GroupSizes sizes{};
      for (std::size_t group = 0; group < std::min(spec.operands.size(), sizes.size()); ++group)
        sizes[group] = spec.operands[group].size();
      editor.pushGroupSizes(data, sizes);
    }
    const Op op = editor.finishOp(current, spec.results);
    for (const Value result : op.results())
      if (!owns(result.type()))
        editor.store.values[result.id().index].type = {};
    if (loc)
      editor.store.opLocs[op.id().index] = loc;
    return op;
  }
  Op create(const OpDefinition &&, const OpSpec &) = delete;

  /// An op that is known by its name alone.
  Op createUnknown(std::string_view name, const OpSpec &spec) {
    return create(editor.unknownOp(name), spec);
  }

  /// A region without blocks, for the next op.
  Region emptyRegion() { return editor.addRegion(); }

  /// A region for the next op. `fill` gets the arguments of its first block and builds its ops.
  template <class Fill> Region region(Span<Type> arguments, const Fill &fill) {
    const Region made = emptyRegion();
    const Block outer = detail::exchange(current, addBlock(made, arguments));
    fill(current.arguments());
    current = outer;
    return made;
  }

  /// Appends a block to the current block's region. New ops do not go there until `setBlock`.
  Block addBlock(Span<Type> arguments = {}) { return addBlock(current.region(), arguments); }
  Block addBlock(Region region, Span<Type> arguments) {
    if (!owns(region.storage(), "a region"))
      region = emptyRegion();
    const Block block = editor.addBlock();
    editor.appendBlock(region, block);
    for (const Type type : arguments)
      editor.addArgument(block, owns(type) ? type : Type());
    return block;
  }

  /// Calls `value` `%hint`, or something like it if that is taken or is no valid name.
  Value name(Value value, std::string_view hint) {
    detail::Storage &store = editor.store;
    if (!owns(value.storage(), "a value"))
      return value;
    std::string text =
        hint.empty() || !detail::startsIdentifier(hint[0]) || hint[0] == '_' ? "v" : "";
    for (const char c : hint)
      text += detail::continuesIdentifier(c) ? c : '_';
    if (!detail::exchange(store.namesIndexed, true))
      for (const detail::Name taken : store.valueNames)
        store.takenNames[context().string(store.text(taken)).text()] = 1;
    for (std::uint32_t uses = 0; (uses = store.takenNames[context().string(text).text()]++) != 0;)
      detail::appendNumber(text += '_', uses);
    store.valueNames[value.id().index] = {detail::kNotInSource + detail::count(store.names),
                                          detail::count(text)};
    store.names += text;
    return value;
  }

protected:
  detail::Editor editor;
  Block current;
  std::uint32_t position = kNone;
  Attribute loc;
  std::int64_t alignment = kDefaultAlignment;

private:
  struct Remembered {
    const void *key = nullptr;
    Attribute attribute;
  };
  std::array<Remembered, 16> remembered;

  bool owns(const detail::Storage *storage, const char *what) {
    if (storage != &editor.store && !editor.store.misuse) {
      editor.store.misuse = what;
      ++editor.store.version;
    }
    return storage == &editor.store;
  }

  bool owns(detail::Handle thing) {
    return context().owns(thing) || owns(nullptr, "a type or attribute");
  }

  /// A region belongs to one op, which is not inside it.
  bool isAdoptable(Region region) {
    const bool free = !region.parent() && region.id().index != 0 && region != current.region();
    return owns(free ? region.storage() : nullptr, "a region");
  }
};

} // namespace bufinfer
