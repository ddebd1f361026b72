// A view of any op that has the `kFunction` trait.
#pragma once

#include "bufinfer/ir/handles.hpp"

namespace bufinfer {

class Function : public Op {
public:
  Function() = default;
  /// Null unless `op` is a function.
  explicit Function(Op op) : Op(op.has(kFunction) ? op : Op()) {}

  /// Its name, without the `@`.
  std::string_view symbol() const { return attr("sym_name").text(); }
  Type type() const { return attr("function_type").type(); }
  bool isPrivate() const { return attr("sym_visibility").text() == "private"; }
  Attribute argumentAttr(std::size_t i, std::string_view key) const {
    return attr("arg_attrs").elements()[i].get(key);
  }

  /// Its arguments. Those of a declaration are values that no op can use.
  ValueRange arguments() const {
    return body() ? body().arguments() : ports().slice(0, type().inputs().size());
  }
  /// One value for each result, which no op can use: all its returns flow there, and the results
  /// of its calls come from there. Ask an engine for their types to learn the new signature.
  ValueRange returned() const { return ports().slice(type().inputs().size()); }

  /// Whether `op` leaves the function whose region it stands in.
  static bool isReturn(Op op) {
    const OpDefinition &parent = op.parent().definition();
    return parent.has(kFunction) && parent.terminator && op.is(*parent.terminator);
  }

private:
  ValueRange ports() const {
    const Type signature = type();
    return {store, data().firstResult + data().numResults,
            signature.inputs().size() + signature.results().size(), false};
  }
};

} // namespace bufinfer
