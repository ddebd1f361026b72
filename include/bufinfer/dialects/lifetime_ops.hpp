// The ops that a plan of lifetimes is carried out with by default.
#pragma once

#include "bufinfer/dialects/arith.hpp"
#include "bufinfer/dialects/cf.hpp"
#include "bufinfer/dialects/memref/extras.hpp"
#include "bufinfer/dialects/scf/core.hpp"

namespace bufinfer::detail {

inline Value baseOfView(Builder &b, Value buffer) {
  const MemRefType type = buffer.type().asMemRef();
  if (!type.hasStrides())
    return buffer;
  Context &context = b.context();
  Vector<Type> results((std::size_t{2} * type.rank()) + 2, context.index());
  results[0] = context.memref({}, type.element(), {}, type.space());
  return b.create(memref::kExtractStridedMetadata, {.operands = {buffer}, .results = results})
      .result();
}

inline Value isSameAllocation(Builder &b, Value first, Value second) {
  Context &context = b.context();
  const auto address = [&](Value buffer) {
    return b.create(memref::kExtractPointer, {.operands = {buffer}, .results = {context.index()}})
        .result();
  };
  static_assert(family::kIntegerPredicates[0] == "eq");
  return b
      .create(arith::kCmpI, {.operands = {{address(first), address(second)}},
                             .results = {context.i1()},
                             .properties = b.dictionary({{"predicate", context.integer(0)}})})
      .result();
}

inline Value chooseWithIf(Builder &b, Value condition, const LifetimeOps::Branch &ifTrue,
                          const LifetimeOps::Branch &ifFalse) {
  if (ifFalse)
    return scf::ifElse(b, condition, ifTrue, ifFalse)[0];
  const Region region = b.region({}, [&](ValueRange) {
    ifTrue();
    b.create(scf::kYield, {});
  });
  b.create(scf::kIf, {.operands = {condition}, .regions = {region, b.emptyRegion()}});
  return {};
}

inline LifetimeOps standardLifetimeOps() {
  return {
      .deallocate = [](Builder &b,
                       Value buffer) { b.create(memref::kDealloc, {.operands = {buffer}}); },
      .base = baseOfView,
      .isSame = isSameAllocation,
      .hidesBase = &memref::kView,
      .viewBytes =
          [](Builder &b, Value bytes, Value offset, MemRefType type) {
            return b.create(memref::kView, {.operands = {bytes, offset}, .results = {type}})
                .result();
          },
      .flag = [](Builder &b, bool isSet) { return arith::constant(b, b.context().boolean(isSet)); },
      .select = arith::select,
      .choose = chooseWithIf,
      .branch = &cf::kBranch,
  };
}

} // namespace bufinfer::detail
