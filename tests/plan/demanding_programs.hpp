// Small random programs whose ops demand layouts, and what their plans copy.
#pragma once

#include "execution/random.hpp"
#include "plan/programs.hpp"

#include <numeric>

namespace bufinfer::test {

/// Tensors are squares or cubes, so that a permuted one can be joined with any other of its size.
/// No write conflicts with a read: a copy is made only of a constant, or for a layout.
class DemandingProgram : public Programs {
public:
  static constexpr std::int64_t kTrips = 10;

  struct Variant {
    /// If not empty, for each new buffer the number of the order that its dimensions must lie in.
    std::vector<std::size_t> forced{};
    bool reversed = false; ///< The readers of each value come in the opposite order.
  };

  DemandingProgram(std::uint64_t seed, Variant asked)
      : random(seed), variant(std::move(asked)), rank(2 + (seed % 2)) {
    std::vector<std::int64_t> order(rank);
    std::iota(order.begin(), order.end(), 0);
    do
      orders.push_back(order);
    while (std::next_permutation(order.begin(), order.end()));
    function("main", {}, {}, [&] {
      for (int left = random.between(3, 9); left > 0; --left)
        step();
      returns();
    });
    for (const Tensor &parameter : parameters)
      callee(parameter);
  }

  std::size_t numOrders() const { return orders.size(); }
  std::size_t numBuffers() const { return buffers; }

  /// As the program runs.
  std::int64_t bytesCopied(const Plan &plan) {
    std::int64_t bytes = 0;
    for (const PlannedCopy &copy : plan.copies())
      if (copy.placement == Placement::Copied)
        bytes += 4 * plan.typeOf(copy.value)->numElements() *
                 (isInLoop(description().tables(), copy.op) ? kTrips : 1);
    return bytes;
  }

private:
  struct Tensor {
    std::string name;
    std::int64_t edge = 0;
    bool isShared = false; ///< Another tensor of its buffer may still be read.
  };

  static bool isInLoop(const planning::Tables &tables, Token op) {
    const planning::BlockId block = tables[tables.opByToken.lookup(op)].block;
    const planning::OpId owner = tables[tables[block].region].op;
    return owner && tables.runsOf(owner) == Runs::Repeatedly;
  }

  std::string newName() { return "%" + std::to_string(++numNames); }
  Type typeOf(const Tensor &tensor) { return context.tensor(Dims(rank, tensor.edge), f32); }

  /// Dense, with `orders[order][0]` as the innermost dimension. If `loose`, only that is fixed.
  MemRefType laidOut(const Tensor &tensor, std::size_t order, bool loose = false) {
    Dims strides(rank, 0);
    std::int64_t stride = 1;
    for (const std::int64_t dim : orders[order]) {
      strides[std::size_t(dim)] = loose && stride != 1 ? kDynamic : stride;
      stride *= tensor.edge;
    }
    const bool isRowMajor = !loose && order + 1 == orders.size();
    return context.memrefLike(
        typeOf(tensor), isRowMajor ? Layout() : Layout::strided(strides, loose ? kDynamic : 0), {});
  }

  MemRefType anyDemand(const Tensor &tensor) {
    const std::size_t order = random.below(orders.size());
    return laidOut(tensor, order, random.chance(30));
  }

  OpDescriber &write(const Tensor &result, Name dest) {
    OpDescriber &made = op("update", {dest}, {{result.name, typeOf(result)}});
    made.write(0, 0, Contents::Read);
    return made;
  }

  /// A new result, or the copy that a write into a constant needs.
  Tensor create(std::int64_t edge) {
    const Tensor made{newName(), edge};
    const MemRefType forced =
        variant.forced.empty() ? MemRefType() : laidOut(made, variant.forced[buffers]);
    ++buffers;
    if (random.chance(75)) {
      OpDescriber &fresh = op("fresh", {}, {{made.name, typeOf(made)}});
      if (forced)
        fresh.typeRule(0).fixed(forced);
      return made;
    }
    constant(made.name + "k", typeOf(made));
    OpDescriber &update = write(made, made.name + "k");
    if (forced)
      update.demand(0, forced);
    return made;
  }

  bool mayCreate() const { return buffers < (rank == 2 ? 5U : 3U); }

  /// A tensor that is left for others too must not be written.
  Tensor take() {
    const auto at = alive.begin() + std::ptrdiff_t(random.below(alive.size()));
    const bool stays = random.chance(25);
    at->isShared = at->isShared || stays;
    Tensor taken = *at;
    if (!stays)
      alive.erase(at);
    return taken;
  }

  void step() {
    const bool creates = alive.empty() || (mayCreate() && random.chance(25));
    const Tensor made = creates ? create(random.chance(50) ? 8 : 4) : derive(take());
    addReaders(alive.emplace_back(made));
  }

  Tensor derive(const Tensor &from) {
    Tensor made{newName(), from.edge, from.isShared};
    const int kind = random.below(7);
    if (kind <= 1) {
      join(made, from);
    } else if (kind == 2 && from.edge > 2) {
      made.edge /= 2;
      slice(made.name, from.name, std::vector<Axis>(rank, {1, made.edge}));
    } else if (kind == 3 && !from.isShared) {
      write(made, from.name);
    } else if (kind == 4 && !from.isShared) {
      loop(made.name, made.name + "a", from.name, [&] {
        const Tensor next{newName(), from.edge};
        write(next, made.name + "a").demand(0, anyDemand(next));
        yield(next.name, made.name + "a");
      });
    } else if (kind == 5) {
      parameters.push_back({newName(), from.edge});
      call("@" + parameters.back().name, {from.name});
      made = from;
    } else {
      op("permute", {from.name}, {{made.name, typeOf(made)}}).permute(0, 0, random.oneOf(orders));
    }
    return made;
  }

  /// With another tensor of the same size, or else a new one.
  void join(Tensor &made, const Tensor &first) {
    const auto isAlike = [&](const Tensor &tensor) { return tensor.edge == first.edge; };
    Tensor second = first;
    if (const auto at = std::find_if(alive.begin(), alive.end(), isAlike); at != alive.end()) {
      second = *at;
      alive.erase(at);
    } else if (mayCreate()) {
      addReaders(second = create(first.edge));
    }
    made.isShared = first.isShared || second.isShared;
    branch(
        made.name, typeOf(made), [&] { yield(first.name, made.name); },
        [&] { yield(second.name, made.name); });
  }

  void addReaders(const Tensor &tensor) {
    std::vector<std::pair<MemRefType, bool>> readers;
    for (int left = random.oneOf<int>({0, 0, 1, 1, 2}); left > 0; --left) {
      const MemRefType demanded = anyDemand(tensor);
      readers.emplace_back(demanded, random.chance(20));
    }
    if (variant.reversed)
      std::reverse(readers.begin(), readers.end());
    read(tensor.name);
    for (const auto &reader : readers) {
      const auto kernel = [&] { op("kernel", {tensor.name}).demand(0, reader.first); };
      reader.second ? repeat(newName(), kernel) : kernel();
    }
  }

  void callee(const Tensor &parameter) {
    const auto body = [&] {
      addReaders(parameter);
      returns();
    };
    function("@" + parameter.name, {{parameter.name, typeOf(parameter)}}, {}, body,
             {.isPrivate = true});
  }

  execution::Random random;
  Variant variant;
  std::size_t rank;
  std::vector<std::vector<std::int64_t>> orders;
  std::vector<Tensor> alive;
  std::vector<Tensor> parameters; ///< One for each private function.
  std::size_t buffers = 0;
  unsigned numNames = 0;
};

} // namespace bufinfer::test
