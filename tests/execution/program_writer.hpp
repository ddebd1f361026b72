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

struct Window {
  Texts offsets;
  Texts sizes;
  Texts strides;
  Shape shape;

  Text str() const { return fill("[$] [$] [$]", {join(offsets), join(sizes), join(strides)}); }
};

class ProgramWriter {
public:
  ProgramWriter(std::uint64_t seed, GeneratorOptions options);
  Text program();

private:
  static constexpr int kMaxElements = 32;
  static constexpr std::size_t kMaxRank = 3;
  static constexpr int kMaxDepth = 4;

  struct Index {
    Text name;
    int most;
  };
  struct Scope {
    Tensors tensors; ///< Those that may still be used, oldest first.
    std::vector<Index> indices;
    Texts scalars;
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
  Tensor slice(const Tensor &whole, const Window &window);
  Tensor castTo(const Tensor &source, const Shape &shape);
  Tensor collapse(const Tensor &source, std::size_t dim);
  Tensor expand(const Tensor &source, std::size_t dim, Dim outer, Dim inner);
  Tensor reshape(const Tensor &source, const Shape &shape);
  Tensor reshaped(const Tensor &source);
  Tensor exposed(const Tensor &source, bool strided);
  Tensor disguised(const Tensor &source);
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
  Update insert, fillAll, copy, transpose, matmul, transferWrite, elementwise, permuted, partial,
      reduction, tile, halves, paste, shift, throughView, throughConstruct, update;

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
