// A description while it is being written: its tables, the ids of the tokens that have been
// mentioned, and the first wrong call.
#pragma once

#include "bufinfer/plan/tables.hpp"

namespace bufinfer::planning {

/// Appends `item` to `list`. False if another list has been started in the pool since.
template <class T> bool append(Vector<T> &pool, List<T> &list, T item) {
  if (list.size == 0)
    list.first = pool.size();
  if (list.first + list.size != pool.size())
    return false;
  pool.push_back(std::move(item));
  ++list.size;
  return true;
}

class Draft {
public:
  Draft(Context &context, Naming naming) : tables(detail::makeShared<Tables>()) {
    tables->context = &context;
    tables->naming = std::move(naming);
  }

  /// The id of a value, which may be mentioned before it is defined.
  ValueId mention(Token value) { // NOLINT(*-make-member-function-const): it changes the tables.
    if (!value)
      return tables->values.add({});
    ValueId &id = tables->valueByToken[value];
    if (!id) {
      id = tables->values.next();
      tables->values.addRow().token = value;
    }
    return id;
  }

  FunctionId mentionFunction(Token token) { // NOLINT(*-make-member-function-const)
    if (!token)
      return tables->functions.add({});
    FunctionId &id = tables->functionByToken[token];
    return id ? id : id = tables->functions.add({.token = token});
  }

  BlockId mentionBlock(Token token) {
    if (!token)
      return tables->blocks.add({});
    BlockId &id = blockByToken[token];
    return id ? id : id = tables->blocks.add({.token = token});
  }

  /// A symbol that has not been declared counts as defined just before the op that mentions it.
  SymbolId mentionSymbol(Token token) {
    SymbolId &id = tables->symbolByToken[token];
    if (!id)
      id = tables->symbols.add({.token = token,
                                .base = tables->symbols.next(),
                                .block = block,
                                .after = op || !block ? previousOp : tables->blocks[block].lastOp});
    return id;
  }

  /// Windows that are spelled alike have one id. It is null for a window of no axes.
  BUFINFER_HOT WindowId mentionWindow(Span<Axis> window) {
    std::uint64_t hash = 0;
    for (const Axis &axis : window)
      for (const Term *term : {&axis.offset, &axis.size, &axis.stride})
        hash = detail::mixHash(hash + term->symbol.number(),
                               static_cast<std::uint64_t>(term->constant));
    const auto matches = [&](WindowId known) { return (*tables)[known] == window; };
    return window.empty() ? WindowId() : windows.intern(hash, matches, [&] { return add(window); });
  }

  /// Gives a value its type and its function. The caller says where it comes from.
  ValueId define(Token token, Type type, std::uint32_t index) {
    const ValueId id = mention(token);
    Value &value = tables->values[id];
    if (value.type) [[unlikely]]
      fail({tables->nameOf(id), " is defined twice"});
    else if ((!type.isTensor() && !type.isMemRef()) || !tables->context->owns(type)) [[unlikely]]
      fail({tables->nameOf(id), " needs a tensor or memref type of the description's context"});
    value.type = type;
    value.function = function;
    value.index = index;
    return id;
  }

  /// Keeps the first error. It is located at the op that is being described, if there is one.
  BUFINFER_APART void fail(std::initializer_list<detail::Piece> message) {
    if (error)
      return;
    const std::string subject = op ? detail::concat({"'", tables->nameOf(op), "'"}) : "the program";
    error =
        detail::errorAt(op ? tables->locationOf(op) : Location(),
                        {"the description of ", subject, " is wrong: ", detail::concat(message)});
  }

  BranchId newBranch() { return {numBranches++}; }

  detail::Shared<Tables> tables;
  SharedDiagnostic error;
  // Where the next op goes. Each is null while there is none.
  FunctionId function;
  BlockId block;
  OpId previousOp; ///< The last one of `block` before `op`.
  OpId op;         ///< The one that is being described.

private:
  WindowId add(Span<Axis> window) {
    for (const Axis &axis : window)
      for (const Term &term : {axis.offset, axis.size, axis.stride})
        if (term.symbol)
          mentionSymbol(term.symbol);
    const List<Axis> axes{tables->axisPool.size(), count(window)};
    tables->axisPool.append(window);
    return tables->windows.add({axes});
  }

  detail::HashTable<WindowId> windows;
  TokenMap<BlockId> blockByToken;
  std::uint32_t numBranches = 0;
};

} // namespace bufinfer::planning
