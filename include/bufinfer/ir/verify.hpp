// Checks a module: arity, types, terminators, dominance and symbols, then each op's own rules.
#pragma once

#include "bufinfer/ir/verifier.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// The first fault in `module`, if it has one. A module that has not changed since it passed is
/// not checked again.
BUFINFER_API Status verify(const Module &module);

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/ir/dominance.hpp"
#include "bufinfer/ir/passed_ops.hpp"

namespace bufinfer {

namespace detail {

class ModuleVerifier : public Verifier {
public:
  explicit ModuleVerifier(const Storage &storage)
      : Verifier(storage), store(storage), definedIn(storage.values.size()),
        scopes(storage.regions.size()), passed(storage) {}

  Status run(Block body) {
    if (store.misuse)
      return detail::errorOf(concat(
          {"the builder was given ", store.misuse, " that is null, in use or of another module"}));
    if (body.next())
      return detail::errorOf("the top level of a module must have one block");
    if (const Op twice = links.redefinition())
      failAt(twice, {"redefinition of symbol named '", twice.attr("sym_name").text(), "'"});
    else if (checkRegion(body.region()))
      checkStrays();
    return error;
  }

private:
  /// A region that the walk is inside of.
  struct Scope {
    BlockId block{};         ///< The block that it is in; null outside.
    std::uint16_t depth = 0; ///< Of nesting.
    bool ordered = false;    ///< Definitions must come before their uses.
    bool visited = false;    ///< The walk has been through it.
  };

  /// Calls, branches and functions are linked wherever they stand, so none may escape the walk.
  void checkStrays() {
    for (std::uint32_t r = 0; r < store.regions.size(); ++r)
      for (const Block block : Region(&store, {scopes[r].visited ? kNone : r}).blocks())
        if (block.front())
          failAt(block.front(), {"is in a region that no op of the module holds"});
  }

  BUFINFER_HOT bool checkRegion(Region region) {
    const Op owner = region.parent();
    if (depth > limits::kRegionDepth)
      return failAt(owner, {"is nested more than ", limits::kRegionDepth, " regions deep"});
    const bool many = region.hasManyBlocks();
    if (many && !owner.has(kManyBlocks))
      return failAt(owner, {"expects region #", region.index(), " to have 0 or 1 blocks"});
    if (many)
      dominance.add(region, links);
    const bool graph = !many && (owner.has(kGraphRegions) || owner.has(kUnknown));
    const std::uint16_t outerFloor = floor;
    floor = owner.has(kIsolated) ? depth : floor;
    const std::uint16_t own = depth++;
    for (const Block block : region.blocks()) {
      scopes[region.id().index] = {block.id(), own,
                                   !graph && (!many || dominance.isReachable(block))};
      if (!checkBlock(block, graph))
        return false;
    }
    scopes[region.id().index] = {.visited = true};
    depth = own;
    floor = outerFloor;
    return true;
  }

  bool checkBlock(Block block, bool graph) {
    for (const Value argument : block.arguments()) {
      if (!argument.type())
        return failAt(block.parent(), {"has a block argument without a valid type"});
      definedIn[argument.id().index] = block.id();
    }
    for (const Op op : block.ops())
      if (!checkOp(op))
        return false;
    const Op last = block.terminator();
    if (graph || (last && (last.has(kTerminator) || last.has(kUnknown))))
      return true;
    return last ? failAt(last, {"ends a block with no terminator"})
                : failAt(block.parent(), {"has an empty block: expect at least a terminator"});
  }

  BUFINFER_HOT bool checkOp(Op op) {
    current = op;
    const OpData &data = store.ops[op.id().index];
    const OpDefinition &definition = *data.definition;
    for (std::uint32_t i = 0; i < data.numOperands; ++i)
      if (const ValueId operand{store.lists[data.list + i]};
          !isDefinedEarlierIn(data.block, operand) && !checkDominance(Value(&store, operand), i))
        return false;
    const OpData *&earlier = passed.slotOf(data);
    const bool repeated = earlier && passed.areAlike(*earlier, data);
    if (!(repeated || checkSignature(op)) || !checkPosition(op) || !(repeated || checkCounts(op)))
      return false;
    for (std::uint32_t i = 0; i < data.numRegions; ++i)
      if (!checkRegion(op.region(i)) || !checkTerminator(op, i))
        return false;
    current = op;
    repeats = repeated;
    if (definition.verify && !definition.verify(op, *this))
      return fail({"is not valid"});
    earlier = &data;
    for (std::uint32_t i = 0; i < data.numResults; ++i)
      definedIn[data.firstResult + i] = data.block;
    return op.numSuccessors() == 0 ? !op.has(kCall) || checkCall(op) : checkSuccessors(op);
  }

  bool checkCounts(Op op) {
    return checkCount(op.numRegions(), op.definition().regions, "regions") &&
           checkCount(op.numSuccessors(), op.definition().successors, "successors");
  }

  bool checkCount(std::uint32_t actual, unsigned wanted, const char *what) {
    return actual == wanted || wanted == OpDefinition::kAnyNumber ||
           fail({"requires ", wanted, " ", what, ", but found ", actual});
  }

  BUFINFER_HOT bool checkSignature(Op op) { return checkOperands(op) && checkResults(op); }

  bool checkOperands(Op op) {
    const ValueRange operands = op.operands();
    const Signature &signature = op.definition().operands;
    std::uint32_t first = 0;
    for (unsigned g = 0; g < signature.size(); ++g) {
      const std::uint32_t size =
          signature.needsSizes() ? op.groupSpan(g).size : signature.impliedSize(g, operands.size());
      if (!checkGroup(operands, signature, g, first, size, "operand"))
        return false;
    }
    return first == operands.size() ||
           fail({"expected ", first, " operands, but found ", operands.size()});
  }

  bool checkResults(Op op) {
    const ValueRange results = op.results();
    const Signature &signature = op.definition().results;
    std::uint32_t first = 0;
    for (unsigned g = 0; g < signature.size(); ++g)
      if (!checkGroup(results, signature, g, first, signature.impliedSize(g, results.size()),
                      "result"))
        return false;
    return first == results.size() ||
           fail({"expected ", first, " results, but found ", results.size()});
  }

  bool checkGroup(ValueRange values, const Signature &signature, unsigned group,
                  std::uint32_t &first, std::uint32_t size, const char *what) {
    if (!signature.allows(group, size) || size > values.size() - first)
      return fail({"has the wrong number of ", what, "s"});
    for (; size > 0; --size, ++first)
      if (const Type type = values[first].type(); !satisfies(type, signature.letter(group)))
        return fail({what, " #", first, " must be ", describeConstraint(signature.letter(group)),
                     ", but got '", type, "'"});
    return true;
  }

  bool isDefinedEarlierIn(BlockId block, ValueId value) const {
    return value && definedIn[value.index] == block;
  }

  BUFINFER_HOT bool checkDominance(Value value, std::uint32_t index) {
    if (!value || value.data().kind == ValueKind::Port)
      return fail({"operand #", index, " is null or belongs to another module"});
    const Block home = value.block();
    const Scope &scope = scopes[home.data().region.index];
    if (scope.block && scope.depth < floor)
      return fail({"using value defined outside the region"});
    const bool dominates = scope.block == home.id()
                               ? isDefinedEarlierIn(home.id(), value.id())
                               : dominance.dominates(home, Block(&store, scope.block));
    return (scope.block && (dominates || !scope.ordered)) ||
           fail({"operand #", index, " does not dominate this use"});
  }

  bool checkPosition(Op op) {
    if (!op.has(kTerminator) && op.numSuccessors() == 0)
      return true;
    if (op.next())
      return fail({"must be the last operation in the parent block"});
    const Op parent = op.parent();
    const OpDefinition *wanted = parent.definition().terminatorOf(op.block().region().index());
    const bool leaves = op.definition().successors == 0 && op.definition().operands.size() != 0;
    if (!leaves || (wanted && op.is(*wanted)))
      return true;
    const std::string_view dialect = op.name().substr(0, op.name().find('.') + 1);
    return (parent && parent.has(kUnknown) &&
            (op.has(kEndsForeignRegions) || parent.name().starts_with(dialect))) ||
           fail({"cannot end a region of '", parent ? parent.name() : "builtin.module", "'"});
  }

  bool checkTerminator(Op op, std::uint32_t region) {
    const OpDefinition *wanted = op.definition().terminatorOf(region);
    const Op last = op.body(region).terminator();
    return !wanted || !last || op.has(kManyBlocks) || last.is(*wanted) ||
           failAt(op,
                  {"expects regions to end with '", wanted->name, "', found '", last.name(), "'"});
  }

  BUFINFER_APART bool checkSuccessors(Op op) {
    OperandSpan span;
    for (std::uint32_t i = 0; i < op.numSuccessors(); ++i) {
      const Block target = op.successor(i);
      if (target.region() != op.block().region())
        return fail({"branches to a block of a different region"});
      if (target.isEntry())
        return fail({"branches to the entry block of its region, which may not have predecessors"});
      if (!op.definition().successorOperands)
        continue;
      span = op.definition().successorOperands(op, i, span);
      if (!expectTypes(op.operands().slice(span.first, span.size), target.arguments(),
                       "successor operands"))
        return false;
    }
    return true;
  }

  BUFINFER_APART bool checkCall(Op call) {
    const Function callee = links.callee(call);
    if (!callee)
      return fail({"'", call.attr("callee").text(), "' does not reference a valid function"});
    return expectTypes(call.operands(), callee.type().inputs(), "operands") &&
           expectTypes(call.results(), callee.type().results(), "results");
  }

  const Storage &store;
  Vector<BlockId> definedIn; ///< By value, once the walk has passed its definition.
  Vector<Scope> scopes;      ///< By region.
  PassedOps passed;
  Dominance dominance;
  std::uint16_t depth = 0;
  std::uint16_t floor = 0; ///< The depth of the innermost isolated region.
};

} // namespace detail

BUFINFER_API Status verify(const Module &module) {
  const detail::Storage &store = module.storage();
  if (store.verifiedVersion == store.version)
    return Success{};
  Status status = detail::ModuleVerifier(store).run(module.body());
  if (status)
    store.verifiedVersion = store.version;
  return status;
}

} // namespace bufinfer

#endif
