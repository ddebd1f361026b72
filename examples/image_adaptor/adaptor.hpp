// All that the image compiler writes to get loop-aware buffer types.
#pragma once

#include "ir.hpp"

#include <bufinfer/infer.hpp>

namespace imaging {

struct Adaptor {
  using Value = const Node *;

  bufinfer::Context &types;

  bufinfer::Context &context() const { return types; }
  static std::string name(Value node) { return node->name; }

  bufinfer::Type typeOf(Value node) const {
    const auto &[sizes, pixel, format] = node->type;
    const auto handle = reinterpret_cast<bufinfer::HostHandle>(pixel);
    return types.tensor(sizes, types.opaqueType(pixel->name, handle),
                        format.empty() ? bufinfer::Attribute() : types.string(format));
  }

  static void describe(Value node, bufinfer::Rule<Value> &rule) {
    const std::vector<Node *> &in = node->operands;
    switch (node->op) {
    case Op::Import:
      return rule.unknown();
    case Op::Canvas:
      return rule.fresh();
    case Op::Crop:
      return rule.slice(in[0], node->corner, node->type.sizes, {1, 1});
    case Op::Flatten:
      return rule.collapse(in[0], {2});
    case Op::Blur:
      return rule.sameAs(in[0]);
    case Op::Transpose:
      return rule.permute(in[0], {1, 0});
    case Op::Choose:
      rule.merge("the two choices are in different memories").from(in[0]).from(in[1]);
      return;
    case Op::Loop:
      rule.loopCarried().from(in[0]).from(in[1]);
      return;
    }
  }
};

static_assert(bufinfer::checkAdaptor<Adaptor>());

} // namespace imaging
