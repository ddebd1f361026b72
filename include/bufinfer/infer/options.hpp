// The choices that inference leaves to its user.
#pragma once

#include "bufinfer/types/context.hpp"

#include <functional>
#include <optional>

namespace bufinfer {

/// A tensor's default memory space. Nothing means that it has none, which is an error where one
/// is needed; the null attribute is the plain space.
using DefaultSpaceFn = std::function<std::optional<Attribute>(TensorType)>;

/// The buffer type of a tensor in a memory space.
using BufferTypeFn = std::function<MemRefType(Context &, TensorType, Attribute space)>;

inline std::optional<Attribute> noDefaultSpace(TensorType /*tensor*/) { return std::nullopt; }

inline std::optional<Attribute> encodingAsSpace(TensorType tensor) {
  return tensor.isRanked() ? std::optional(tensor.encoding()) : std::nullopt;
}

inline MemRefType identityLayout(Context &context, TensorType tensor, Attribute space) {
  return context.memrefLike(tensor, Layout::identity(), space);
}

BUFINFER_HOT inline MemRefType fullyDynamicLayout(Context &context, TensorType tensor,
                                                  Attribute space) {
  return context.memrefLike(tensor, Layout::dynamic(tensor.rank()), space);
}

/// An engine asks each callback once per tensor type, so they must be pure.
struct TypeOptions {
  /// If empty, every tensor defaults to the plain space.
  DefaultSpaceFn defaultSpace{};
  /// The type of a value that has no rule. If empty, `fullyDynamicLayout`.
  BufferTypeFn unknownType{};
};

} // namespace bufinfer
