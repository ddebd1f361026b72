// Draws for Graphviz what the types of some values depend on.
#pragma once

#include "bufinfer/infer/history.hpp"
#include "bufinfer/support/utf8.hpp"

#include <string>
#include <vector>

namespace bufinfer {

namespace detail {

/// One line of a quoted label, in which Graphviz would read `\N` and `&lt;` as markup. It refuses
/// very long strings, so the line is cut.
inline std::string dotLine(std::string_view text) {
  constexpr std::size_t kMaxBytes = 512;
  std::string out;
  while (!text.empty() && out.size() < kMaxBytes) {
    const std::string_view character = takeCharacter(text);
    if (character == "\"" || character == "\\")
      out += '\\';
    out += static_cast<unsigned char>(character[0]) < ' ' ? kReplacementCharacter : character;
    out += character == "&" ? "amp;" : "";
  }
  return out + (text.empty() ? "\\n" : "...\\n");
}

/// The statement for one value's box.
template <class E>
std::string dotNode(E &engine, typename E::Value value, RuleKind kind, const ValueHistory &past) {
  const Result<MemRefType> type = engine.getBufferType(value);
  const std::string name = nameOf(engine.adaptor(), value);
  const std::string origin = originOf(engine.adaptor(), value);
  std::string label = dotLine(origin.empty() ? name : name + " (" + origin + ")");
  label += dotLine(type ? type->str() : "error: " + type.error().message);
  const char *fill = type ? "white" : "mistyrose";
  if (type && past.widenings != 0) {
    label += dotLine(concat({"widened ", past.widenings, past.widenings == 1 ? " time" : " times",
                             " from ", past.first}));
    fill = "moccasin";
  }
  return concat({" [label=\"", label, "\", fillcolor=", fill,
                 kind == RuleKind::LoopCarried ? ", peripheries=2" : "", "];\n"});
}

} // namespace detail

/// A graph of `roots` and all that their types depend on, with arrows from inputs to users. Each
/// cycle is framed and has red arrows. Loop-carried values have two borders, and are orange if
/// they were widened. The arrow of a copied operand is dashed.
template <class E> std::string toDot(E &engine, Span<typename E::Value> roots) {
  using HostValue = E::Value;
  detail::History<E> history(engine);
  detail::ValueMap<typename E::AdaptorType, std::uint32_t> numbers; // Counted from 1.
  std::vector<HostValue> values;
  const auto numberOf = [&](HostValue value) {
    std::uint32_t &number = numbers.at(engine.adaptor(), value);
    if (number == 0) {
      values.push_back(value);
      number = detail::count(values);
    }
    return number;
  };
  for (const HostValue root : roots)
    numberOf(root);

  std::string nodes;
  std::string edges;
  std::vector<std::string> cycles;
  detail::RulePool<HostValue> pool;
  for (std::size_t number = 1; number <= values.size(); ++number) {
    const HostValue value = values[number - 1];
    const detail::ValueHistory past = history.of(value);
    detail::RuleRecord rule;
    detail::describe(engine.adaptor(), value, rule, pool);
    cycles.resize(std::max<std::size_t>(cycles.size(), past.cycle));
    (past.cycle == 0 ? nodes : cycles[past.cycle - 1]) +=
        detail::concat({"  v", number, detail::dotNode(engine, value, rule.kind, past)});
    for (const Input<HostValue> &input : pool.inputsOf(rule)) {
      const bool onCycle = past.cycle != 0 && history.of(input.value).cycle == past.cycle;
      edges += detail::concat({"  v", numberOf(input.value), " -> v", number,
                               onCycle ? " [color=red]" : "",
                               input.copied ? " [style=dashed, label=\" copy\"]" : "", ";\n"});
    }
    pool.release(rule);
  }
  for (std::size_t i = 0; i < cycles.size(); ++i)
    if (!cycles[i].empty())
      nodes += detail::concat({"  subgraph cluster_", i,
                               " {\n  label=\"cycle\"; labeljust=l; color=red; style=rounded;\n",
                               cycles[i], "  }\n"});
  return "digraph types {\n  fontname=monospace;\n  edge [fontname=monospace];\n"
         "  node [shape=box, style=filled, fontname=monospace];\n" +
         nodes + edges + "}\n";
}

} // namespace bufinfer
