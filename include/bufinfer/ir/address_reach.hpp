// For how long a value that holds the address of a buffer may be used.
#pragma once

#include "bufinfer/ir/filter.hpp"
#include "bufinfer/plan/vocabulary.hpp"

namespace bufinfer::detail {

/// Whether a value of this type could hold the address of a buffer.
inline bool mayBeAddress(Type type) {
  return type.is(Kind::Index) || type.is(Kind::OpaqueType) ||
         (type.is(Kind::Integer) && type.width() >= 64);
}

/// Whether no op can follow this one. The last op of a block may be a terminator that is unknown,
/// and must be one unless that block is the only one of an unknown op.
inline bool endsBlock(Op op) {
  if (!op.has(kUnknown))
    return op.has(kTerminator);
  return !op.next() && op.parent() && !op.parent().has(kGraphRegions) &&
         (op.results().empty() || !op.parent().has(kUnknown) ||
          op.block().region().hasManyBlocks());
}

/// How long what is stored in a buffer can be loaded: an argument or a global outlives the call.
inline Reach reachOfContents(Value container) {
  while (container.definingOp().operand(0).type().isMemRef())
    container = container.owner().operand(0);
  const Op maker = container.definingOp();
  return maker && !maker.properties().node().mentionsSymbol ? Reach::Function : Reach::Anywhere;
}

/// Works back from the ops that take a value out of its block: terminators and stores.
class AddressReach {
public:
  AddressReach(const Storage &store, const Links &links) {
    for (std::uint32_t id = 0; id < store.ops.size(); ++id) {
      const Op op(&store, {id});
      if (op.block() && op.has(kTerminator))
        for (const Value operand : op.operands())
          raise(operand, Function::isReturn(op) ? Reach::Anywhere : Reach::Function);
      else if (op.block() && op.results().empty() && op.operand(1).type().isMemRef() &&
               mayBeAddress(op.operand(0).type()))
        raise(op.operand(0), reachOfContents(op.operand(1)));
    }
    Flow flow;
    while (!work.empty()) {
      const Value value = work.back();
      work.pop_back();
      // Any other op is taken to load its result, rather than to compute it from an address.
      if (const Op op = value.definingOp(); op.has(kPure) || value.type().is(Kind::OpaqueType))
        for (const Value operand : op.operands())
          raise(operand, of(value));
      flowInto(value, &links, flow);
      for (const Use source : flow.sources)
        raise(source.value(), of(value));
      if (flow.kind == Flow::Kind::LoopResult)
        raise(flow.partner, of(value));
    }
  }

  Reach of(Value value) const { return reaches.lookup(value.id().index); }

private:
  void raise(Value value, Reach reach) {
    if (mayBeAddress(value.type()) && of(value) < reach) {
      reaches[value.id().index] = reach;
      work.push_back(value);
    }
  }

  SideTable<Reach> reaches;
  Vector<Value> work;
};

} // namespace bufinfer::detail
