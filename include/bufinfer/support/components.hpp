// The strongly connected components of a graph, by Tarjan's algorithm without recursion.
#pragma once

#include "bufinfer/support/buckets.hpp"
#include "bufinfer/support/id.hpp"

#include <algorithm>

namespace bufinfer::detail {

class Components {
public:
  /// Finds the components that nodes 0 to `roots - 1` reach. With `backwards`, each node's edges
  /// are followed last to first, which gives the same components in another valid order.
  Components(const Buckets<std::uint32_t> &edges, std::uint32_t nodes, std::uint32_t roots,
             bool backwards = false)
      : component(nodes, kNone) {
    struct Frame {
      std::uint32_t node;
      std::uint32_t next;
      std::uint32_t low;
    };
    Vector<std::uint32_t> position(nodes, kNone);
    Vector<std::uint32_t> open;
    Vector<Frame> path;
    const auto enter = [&](std::uint32_t node) {
      position[node] = count(open);
      path.push_back({node, 0, count(open)});
      open.push_back(node);
    };
    for (std::uint32_t root = 0; root < roots; ++root) {
      if (position[root] == kNone)
        enter(root);
      while (!path.empty()) {
        Frame &frame = path.back();
        if (const Span<std::uint32_t> out = edges[frame.node]; frame.next < out.size()) {
          const std::uint32_t to = out[backwards ? out.size() - ++frame.next : frame.next++];
          if (position[to] == kNone)
            enter(to);
          else if (component[to] == kNone)
            frame.low = std::min(frame.low, position[to]);
          continue;
        }
        const Frame done = frame;
        path.pop_back();
        if (done.low < position[done.node]) {
          path.back().low = std::min(path.back().low, done.low);
          continue;
        }
        for (std::uint32_t i = done.low; i < open.size(); ++i)
          lists.add(component[open[i]] = total, open[i]);
        open.dropTo(done.low);
        ++total;
      }
    }
    lists.sort(total);
  }

  /// Components are numbered so that edges lead to lower numbers or stay inside one.
  std::uint32_t size() const { return total; }
  /// `kNone` for a node that was not reached.
  std::uint32_t of(std::uint32_t node) const { return component[node]; }
  /// In the order that the search found them.
  Span<std::uint32_t> members(std::uint32_t index) const { return lists[index]; }

  bool isCycle(std::uint32_t index, const Buckets<std::uint32_t> &edges) const {
    const std::uint32_t first = members(index)[0];
    const Span<std::uint32_t> out = edges[first];
    return members(index).size() > 1 || contains(out, first);
  }

private:
  Vector<std::uint32_t> component;
  Buckets<std::uint32_t> lists;
  std::uint32_t total = 0;
};

} // namespace bufinfer::detail
