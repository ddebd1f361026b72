// What loops, branches and calls do.
#include "execution/operands.hpp"

namespace execution {

namespace {

void runRegion(Machine &m, Op op, std::size_t region) {
  m.define(op.results(), m.run(op.region(std::uint32_t(region))));
}

void onlyRegion(Machine &m, Op op, const Words & /*in*/) { runRegion(m, op, 0); }

/// Which of `cases` holds `flag`, from 1; 0 for the default.
std::uint32_t caseOf(Ints cases, Word flag) {
  const auto *found = std::find(cases.begin(), cases.end(), known(flag));
  return found == cases.end() ? 0 : std::uint32_t(found - cases.begin()) + 1;
}

/// Only for sets of the form `(d0) : (d0 - N >= 0)`.
void affineIf(Machine &m, Op op, const Words &in) {
  const Attribute set = op.attr("condition");
  const Words numbers = numbersIn(set, '-');
  require(in.size() == 1 && numbers.size() == 2 && set.text().ends_with(">= 0)>"),
          "has a set that the interpreter does not know");
  runRegion(m, op, known(in[0]) >= numbers[0] ? 0 : 1);
}

void countedLoop(Machine &m, Op op, Word lower, Word upper, Word step, Words carried) {
  for (Word i = known(lower); i < known(upper); i += known(step)) {
    carried.insert(carried.begin(), i);
    carried = m.run(op.region(), std::move(carried));
  }
  m.define(op.results(), carried);
}

void affineFor(Machine &m, Op op, const Words &in) {
  const auto bound = [&](std::string_view map, unsigned group) {
    return evaluate(op.attr(map).results()[0], in.data() + op.groupSpan(group).first);
  };
  countedLoop(m, op, bound("lowerBoundMap", 0), bound("upperBoundMap", 1),
              op.attr("step").integer(), part(in, in.size() - op.results().size()));
}

void whileLoop(Machine &m, Op op, const Words &in) {
  Words forwarded = m.run(op.region(0), in);
  while (known(forwarded[0]))
    forwarded = m.run(op.region(0), m.run(op.region(1), part(forwarded, 1)));
  m.define(op.results(), part(forwarded, 1));
}

/// The induction variables of each thread, in the order in which they run.
std::vector<Words> threadsOf(Machine &m, Op op, const Words &in) {
  std::size_t next = 0;
  const Point lower = resolve(op.attr("staticLowerBound").ints(), in, next).sizes;
  Extent grid = resolve(op.attr("staticUpperBound").ints(), in, next);
  const Point step = resolve(op.attr("staticStep").ints(), in, next).sizes;
  for (std::size_t dim = 0; dim < grid.rank; ++dim) {
    require(step[dim] > 0, "does not end");
    grid.sizes[dim] = std::max<Word>(0, (grid.sizes[dim] - lower[dim] + step[dim] - 1) / step[dim]);
  }
  std::vector<Words> threads;
  grid.forEach([&](const Point &at) {
    threads.emplace_back();
    for (std::size_t dim = 0; dim < grid.rank; ++dim)
      threads.back().push_back(lower[dim] + at[dim] * step[dim]);
  });
  m.threadOrder.shuffle(threads);
  return threads;
}

/// Threads see the original of each shared output. On memrefs they run one after the other, so
/// that a race shows.
void forall(Machine &m, Op op, const Words &in) {
  const std::size_t count = op.results().size();
  const std::size_t rank = op.body().arguments().size() - count;
  Words results;
  for (std::size_t operand = in.size() - count; operand < in.size(); ++operand)
    results.push_back(m.destination(op, in, operand));
  const Words seen = part(in, in.size() - count);
  for (Words &arguments : threadsOf(m, op, in)) {
    arguments.insert(arguments.end(), seen.begin(), seen.end());
    m.run(op.region(), arguments);
    std::vector<std::pair<Op, Words>> inserts;
    for (const Op insert : op.body().terminator().body().ops())
      inserts.emplace_back(insert, m.operandsOf(insert));
    for (const auto &[insert, operands] : inserts)
      copyIntoWindow(m, insert, operands, results[insert.operand(1).index() - rank]);
  }
  m.define(op.results(), results);
}

/// The operands of all successors stand in their order, from `first` on.
void branch(Machine &m, Op op, const Words &in, std::size_t first, std::uint32_t taken) {
  for (std::uint32_t i = 0; i < taken; ++i)
    first += op.successor(i).arguments().size();
  m.target = op.successor(taken);
  m.targetArguments = part(in, first, m.target.arguments().size());
}

} // namespace

OpTable controlOps() {
  return {
      {"affine.for", affineFor},
      {"affine.if", affineIf},
      {"cf.assert", [](Machine &, Op, const Words &in) { require(known(in[0]) != 0, "fails"); }},
      {"cf.br", [](Machine &m, Op op, const Words &in) { branch(m, op, in, 0, 0); }},
      {"cf.cond_br",
       [](Machine &m, Op op, const Words &in) { branch(m, op, in, 1, known(in[0]) ? 0 : 1); }},
      {"cf.switch",
       [](Machine &m, Op op, const Words &in) {
         branch(m, op, in, 1, caseOf(numbersIn(op.attr("case_values")), in[0]));
       }},
      {"func.call",
       [](Machine &m, Op op, const Words &in) {
         m.define(op.results(), m.call(op.attr("callee").text(), in));
       }},
      {"scf.execute_region", onlyRegion},
      {"scf.for", [](Machine &m, Op op,
                     const Words &in) { countedLoop(m, op, in[0], in[1], in[2], part(in, 3)); }},
      {"scf.forall", forall},
      {"scf.if",
       [](Machine &m, Op op, const Words &in) { runRegion(m, op, known(in[0]) ? 0 : 1); }},
      {"scf.index_switch",
       [](Machine &m, Op op, const Words &in) {
         runRegion(m, op, caseOf(op.attr("cases").ints(), in[0]));
       }},
      {"scf.while", whileLoop},
      {"shape.assuming", onlyRegion},
      {"shape.const_witness", [](Machine &m, Op op, const Words &) { m.define(op.result(), 1); }},
  };
}

} // namespace execution
