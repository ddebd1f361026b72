// Which tensor types have no memref that could stand for them.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "bufinfer/types/type.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace bufinfer {

namespace detail {

/// The `llvm` of `!llvm.ptr` or `#llvm<...>`. Empty for anything that is not spelled like these.
inline std::string_view dialectOf(std::string_view spelling) {
  if (!spelling.starts_with('!') && !spelling.starts_with('#'))
    return {};
  spelling.remove_prefix(1);
  return spelling.substr(0, spelling.find_first_of(".<"));
}

/// A dialect's type must opt in to being held by memrefs. Of MLIR 22's own, only `!ptr.ptr` does.
/// The types of all other dialects get the benefit of the doubt.
inline bool isMemRefElement(Type element) {
  static constexpr std::array<std::string_view, 27> kWithoutElements{
      "acc", "amdgpu", "amx",        "arm_sme", "arm_sve",   "async",         "emitc",
      "gpu", "irdl",   "llvm",       "mpi",     "nvgpu",     "nvvm",          "omp",
      "pdl", "quant",  "ml_program", "rocdl",   "shape",     "sparse_tensor", "shard",
      "smt", "spirv",  "tosa",       "wasmssa", "transform", "xegpu"};
  if (!element.is(Kind::OpaqueType))
    return !element.isTensor() && !element.is(Kind::Tuple) && !element.is(Kind::Function);
  const std::string_view spelling = element.node().text;
  return spelling != "none" && !spelling.starts_with("!ptr.ptr_metadata") &&
         !contains(kWithoutElements, dialectOf(spelling));
}

} // namespace detail

/// Why no memref can stand for `tensor`, as a message; nothing if one can.
inline std::optional<std::string> whyNotBufferable(TensorType tensor) {
  if (!detail::isMemRefElement(tensor.element()))
    return detail::concat({"cannot bufferize '", tensor,
                           "': a memref cannot have the element type '", tensor.element(), "'"});
  if (const Attribute encoding = tensor.encoding();
      encoding.is(Kind::Opaque) && detail::dialectOf(encoding.text()) == "sparse_tensor")
    return detail::concat({"cannot bufferize the sparse tensor type '", tensor,
                           "': a memref is dense, so sparse tensors must be lowered first"});
  return std::nullopt;
}

} // namespace bufinfer
