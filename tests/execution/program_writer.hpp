// The state of the program generator. It knows the real shape of every tensor, though types hide
// some sizes, and the range of every index, so all that it writes stays in bounds.
#pragma once

#include "bufinfer/support/diagnostic.hpp"
#include "execution/generator.hpp"
#include "execution/random.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace execution {

using Text = std::string;
using Texts = std::vector<Text>;
/// A braced list, since that is evaluated in order with every compiler.
using Pieces = std::initializer_list<bufinfer::detail::Piece>;

/// `pattern`, with the next of `pieces` for each `$`.
Text fill(std::string_view pattern, Pieces pieces);
Text join(const Texts &items, std::string_view separator = ", ");

template <class T, class Spell> Text joinEach(const std::vector<T> &items, const Spell &spell) {
  Texts spelled;
  for (const T &item : items)
    spelled.push_back(std::invoke(spell, item));
  return join(spelled);
}

struct Dim {
  int size = 1;
  bool dynamic = false;
  friend bool operator==(Dim, Dim) = default;
};
using Shape = std::vector<Dim>;

int elementsOf(const Shape &shape);
/// `4x?xi32`
Text spell(const Shape &shape, bool allStatic = false);
Shape allStatic(Shape shape);
/// With the identity layout, or the fully dynamic one.
Text memrefType(const Shape &shape, bool strided);
/// `[[1, 2], [3, 4]]` for the dimensions from `dim` on, counting on from `next`.
Text literal(const Shape &shape, std::size_t dim, int &next);

/// A value, or the description of one that is wanted.
struct Tensor {
  Shape shape;
  bool defined = true;
  /// Tensors that would share a buffer if all ran in place have one family.
  int family = 0;
  Text name{};
  /// Set if the value is a memref or an unranked tensor.
  Text disguise{};

  Text type() const { return "tensor<" + spell(shape) + ">"; }
  Text typed() const { return name + " : " + type(); }
  Text parameter() const { return name + ": " + type(); }
};
using Tensors = std::vector<Tensor>;

Text namesOf(const Tensors &tensors);
Text typesOf(const Tensors &tensors);
/// `%a, %b : type, type`, or nothing.
Text typedList(const Tensors &tensors);
/// `%index, %a : index, type`
Text withIndex(const Text &index, const Tensors &tensors);
/// `%index: index, %a: type`
Text parameters(const Text &index, const Tensors &tensors);
Tensors allDefined(Tensors tensors);

/// A memref that the program names itself. Its contents are defined.
struct MemRef {
  Shape shape;
  Text name;
  Text type;
  Text global{}; ///< The symbol, if it is all of a global.
  bool isConstant = false;
  /// False once a tensor may write to it, which leaves its contents open.
  bool isReadable = true;
  /// A `restrict` has promised that no other tensor is made from it.
  bool isTaken = false;

  Text typed() const { return name + " : " + type; }
};

struct Window {
  Texts offsets;
  Texts sizes;
  Texts strides;
  Shape shape;

  Text str() const { return fill("[$] [$] [$]", {join(offsets), join(sizes), join(strides)}); }
};

class ProgramWriter {
public:
  ProgramWriter(std::uint64_t seed, GeneratorOptions asked);
  Text program();

private:
  static constexpr int kMaxElements = 32;
  static constexpr std::size_t kMaxRank = 3;
  static constexpr int kMaxDepth = 4;
  static constexpr const char *kUnranked = "tensor<*xi32>";

  struct Index {
    Text name;
    int most;
  };
  struct Scope {
    Tensors tensors; ///< Those that may still be used, oldest first.
    std::vector<Index> indices;
    Texts scalars;
    std::vector<MemRef> memrefs;
  };
  /// Its first argument is an index that each recursive call lowers.
  struct Callee {
    Text name;
    Tensors parameters;
    Tensors results;
    bool quiet = false;
    bool complete = false;
  };
  /// The function that is being written.
  struct Body {
    Scope scope;
    std::map<Text, Text> constants;
    Text text;
    Text fuel; ///< Empty in `@main`.
    std::size_t indent = 1;
  };
  /// Where in the whole program, calls included, the next statement stands.
  struct Place {
    int depth = 0;
    int repeats = 1;
    bool quiet = false; ///< Nothing may print, since the order of the runs is open.
  };
  template <class Method> using Menu = std::vector<Method ProgramWriter::*>;
  using Update = Tensor(const Tensor &);
  /// Takes tensors, and gives new ones of the same shapes.
  using Construct = Tensors(const Tensors &);

  // Text, scalars and scopes: `program_writer.cpp`.
  void line(std::string_view pattern, Pieces pieces = {});
  Text newName();
  Text value(std::string_view pattern, Pieces pieces = {});
  Tensor named(Tensor like);
  Tensors named(Tensors like);
  Tensor fresh(const Shape &shape, bool defined = true);
  Text constant(int number, std::string_view type = "index");
  Text exactly(int number);
  Text indexBelow(int bound);
  Text indicesInto(const Shape &shape);
  Texts sizesOf(const Shape &shape);
  Text dynamicSizes(const Shape &shape);
  Text scalar();
  Text condition();
  void offer(const Tensors &tensors);
  void retire(const Tensor &tensor);
  void alternatives(std::size_t count, const std::function<void(std::size_t)> &write);
  void region(int trips, bool quiet, const std::function<void()> &write);
  std::optional<Tensor> find(const std::function<bool(const Tensor &)> &suits);
  Tensor pick(bool defined);
  Tensor obtain(const Tensor &wanted);
  Tensor obtain(const Shape &shape) { return obtain(Tensor{shape}); }
  Tensors take(const Tensors &wanted);
  Tensors withOthers(Tensors tensors);
  void function(const Text &header, const std::function<void()> &write);
  Text helper(const Text &parameterList, const Text &resultType,
              const std::function<void()> &write);

  // Making, viewing and reading tensors: `write_values.cpp`.
  Dim randomDim();
  Shape randomShape();
  Shape redrawn(Shape shape);
  Tensor create(const Shape &shape, bool defined);
  Text element(const Tensor &tensor);
  void elementBody(const Texts &elements, const std::vector<Index> &indices, std::size_t count,
                   std::string_view terminator);
  void indexedBody(const Shape &shape);
  std::optional<Window> windowFor(const Shape &whole, const Shape &part);
  Window randomWindow(const Shape &whole);
  Window measured(Window window, const Tensor &like);
  Tensor slice(const Tensor &whole, const Window &window);
  Tensor castTo(const Tensor &source, const Shape &shape);
  Tensor collapse(const Tensor &source, std::size_t dim);
  Tensor expand(const Tensor &source, std::size_t dim, Dim outer, Dim inner);
  Tensor reshape(const Tensor &source, const Shape &shape);
  Tensor reshaped(const Tensor &source);
  Tensor exposed(const Tensor &source, const Text &type);
  Tensor disguised(const Tensor &source);
  Tensor generate(const Shape &shape);
  Tensor pad(const Tensor &source, const Texts &low, const Texts &high, const Shape &shape);
  Tensor concatenate(const Tensors &inputs, std::size_t dim);
  Tensor padded(const Tensor &source);
  Tensor concatenated(const Tensor &source);
  Tensor derive(const Tensor &source);
  Text readVector(const Tensor &source, const Text &indices, const Shape &shape, bool inBounds);
  void print(const Tensor &tensor);
  void printSome(int percent);

  // Writing to tensors: `write_updates.cpp`.
  Tensor written(const Tensor &dest, bool covered);
  Tensor insertSlice(const Tensor &source, const Tensor &dest, const Window &window);
  Tensors generic(const Tensors &inputs, const Tensors &outputs, const Texts &maps,
                  const Shape &loops, std::size_t reductions, bool covers);
  Tensor pointwise(const Tensors &inputs, const Tensor &dest);
  Update plainUpdate, insert, fillAll, copy, transpose, matmul, transferWrite, elementwise,
      permuted, partial, reduction, tile, halves, paste, shift, throughView, throughConstruct,
      update;

  // Results that could be computed where they end up: `write_producers.cpp`.
  Tensor newEmpty(const Shape &shape);
  Tensor someEmpty(const Shape &shape);
  Tensor produceInBranches(const Shape &shape);
  Tensor produceReshaped(const Shape &shape);
  Tensor produceInParts(const Shape &shape);
  Tensor produceChain(const Shape &shape);
  Tensor produce(const Shape &shape);
  Update assembled, consumed;

  // Moving rows and odd strides: `write_windows.cpp`.
  Window rowsAt(Shape shape, const Text &offset, int height, bool flat);
  Text plus(const Text &index, int number);
  Tensor rowLoop(const Tensor &init, int bound, int step,
                 const std::function<Tensor(const Text &, const Tensor &)> &write);
  Window oddWindow(const Shape &whole, int stride);
  Tensor oddView(const Tensor &source);
  Update swapRows, neighbours, outerRows, throughOddView;

  // Memrefs beside tensors: `write_memory.cpp`.
  MemRef allocateMemRef(const Shape &shape, bool window);
  MemRef globalMemRef(const Shape &shape, bool isConstant);
  Text permutedLayout(const Shape &shape);
  Text demandedType(const Shape &shape, bool strided);
  MemRef writableBuffer(const Tensor &source);
  MemRef subview(const MemRef &whole, const Window &window, const Text &type);
  MemRef somePartOf(const MemRef &memref);
  Tensor toTensor(const MemRef &memref, bool restrict, bool writable);
  void newMemRef(const Shape &shape);
  void storeInto(const MemRef &memref);
  void storeInCallee(const MemRef &memref);
  bool writeTo(const MemRef &memref);
  void materializeInto(const Tensor &source, const MemRef &dest, bool restrict);
  Tensor materialize(const Tensor &source, const Tensor &dest);
  void materializeInCallee(const Tensor &dest);
  void memoryStatement();
  void outputStatement();
  void printMemRefs();
  Update materialized;

  // What the library cannot see into: `write_opaque.cpp`.
  Text unranked(const Tensor &source);
  Tensor ranked(const Text &name, const Tensor &like);
  Tensor reshapeUnranked(const Text &name, const Tensor &like);
  Update throughDeclaration, throughUnknownOp, throughUnranked, throughOtherSpace;

  // Control flow: `write_control.cpp`, and `write_calls.cpp` for block graphs and functions.
  void statement();
  void statements(int most);
  Tensors work(const Tensors &given, const Tensors &wanted);
  void yieldFrom(const Tensors &given, const Tensors &wanted, std::string_view terminator);
  Tensor shrinkingLoop(const Tensor &source);
  Tensor unequalBranches(const Tensor &source);
  Tensor flowingMemRef(const Tensor &source);
  Tensors conditional(const Tensors &given, const Text &head, std::string_view terminator);
  Tensors countedLoop(const Tensors &inits, bool affine);
  void graph(const Tensors &given, const Tensors &wanted, std::string_view exit);
  const Callee &defineCallee(const Tensors &given);
  bool affordsAnotherCall();
  Tensors callWith(const Callee &callee, const Text &fuel, const Tensors &arguments);
  Construct scfFor, affineFor, whileLoop, forall, scfIf, affineIf, indexSwitch, executeRegion,
      assuming, select, call, recurse, construct;

  Random random;
  GeneratorOptions options;
  // Each program has a temper of its own: what it uses, and how much.
  Menu<Update> updates;
  Menu<Construct> constructs;
  int retirePercent = 0;
  int dynamicPercent = 0;
  int memoryPercent = 0;
  bool restricts = false; ///< Whether it makes promises with `restrict`.
  int budget = 0;
  std::vector<Shape> usualShapes;

  Body body;
  Place place;
  std::deque<Callee> callees;
  Text functions;
  int counter = 0;
  int fanOut = 0; ///< Roughly how often known functions are called again, per level of recursion.
};

} // namespace execution
