// The interpreter's state, and how it steps through blocks and calls.
#pragma once

#include "bufinfer/ir/functions.hpp"
#include "execution/interpreter.hpp"
#include "execution/random.hpp"

#include <deque>
#include <unordered_map>

namespace execution {

using Words = std::vector<Word>;

class Machine;
/// Runs one op on its operands, and defines its results.
using Semantics = void (*)(Machine &, bufinfer::Op, const Words &);
using OpTable = std::unordered_map<std::string_view, Semantics>;
OpTable dataOps();
OpTable controlOps();
OpTable memoryOps();
OpTable edgeOps();
/// Runs a function that has no body.
Words runDeclaration(Machine &m, bufinfer::Function function, const Words &arguments);

class Machine : public Memory {
public:
  Machine(const bufinfer::Module &module, const Setup &setup);
  Outcome runMain();

  const Buffer &buffer(Word word) const { return buffers[std::size_t(word)]; }
  Word keep(const Buffer &made) {
    buffers.push_back(made);
    return Word(buffers.size() - 1);
  }

  Word valueOf(bufinfer::Value value) const { return frame[value.id().index]; }
  void define(bufinfer::Value value, Word word);
  void define(bufinfer::Value value, const Buffer &made) { define(value, keep(made)); }
  void define(bufinfer::ValueRange values, const Words &words);

  Words operandsOf(bufinfer::Op op);
  /// The buffer that an op writes to, for one of its operands.
  Word destination(bufinfer::Op op, const Words &operands, std::size_t index);

  /// Returns the operands of the terminator that leaves the region.
  Words run(bufinfer::Region region, Words arguments = {});
  Words call(std::string_view name, const Words &arguments);
  bufinfer::Op symbol(std::string_view name) const;

  const Setup &setup;
  Outcome outcome;
  Random threadOrder;
  /// The position of the innermost structured op's loops.
  Point iteration{};
  /// Set by a branch: the block to go on with, and its arguments.
  bufinfer::Block target;
  Words targetArguments;
  /// The buffer of each `memref.global` that has been asked for.
  std::vector<std::pair<bufinfer::Op, Word>> globals;

private:
  void execute(bufinfer::Op op, const Words &operands);

  std::vector<std::pair<std::string_view, bufinfer::Op>> symbols;
  std::vector<Semantics> semantics; ///< By op.
  std::deque<Buffer> buffers;
  Words frame;                        ///< By value, for the running call.
  std::vector<bufinfer::Value> scope; ///< Memrefs of the running call that dominate this point.
  bufinfer::Op current;
  std::uint64_t steps = 0;
  unsigned depth = 0;
};

/// Whether all that `type` says of sizes, strides and offset is true of `buffer`.
bool conforms(const Buffer &buffer, bufinfer::Type type);

} // namespace execution
