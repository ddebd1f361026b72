// Where new buffers live, and which side of a conflict is copied.
#include "rewrite/fixture.hpp"

// The IR is put together from pieces.
// NOLINTBEGIN(*-inefficient-string-concatenation)
namespace bufinfer::test {
namespace {

/// `name`: a new tensor, computed from an empty one.
std::string produced(const std::string &name, const std::string &type = "!t") {
  return " " + name + "_e = tensor.empty() : " + type + " " + name + " = linalg.map outs(" + name +
         "_e : " + type + ") (%old: f32) { linalg.yield %x : f32 } ";
}

std::string rowOf(const std::string &name, const std::string &matrix, const std::string &row) {
  return " " + name + " = tensor.extract_slice " + matrix + "[" + row +
         ", 0] [1, 4] [1, 1] : !m to !t ";
}

std::string withRow(const std::string &name, const std::string &source, const std::string &matrix,
                    const std::string &row) {
  return " " + name + " = tensor.insert_slice " + source + " into " + matrix + "[" + row +
         ", 0] [1, 4] [1, 1] : !t into !m ";
}

std::string anyElementOf(const std::string &matrix) {
  return " " + matrix + "_v = tensor.extract " + matrix + "[%i, %i] : !m ";
}

const std::string kIntoRow = withRow("%r", "%p", "%m", "%i") + anyElementOf("%r");

/// How many allocations and copies the ops become.
std::string costOf(const std::string &ops, const Options &options = {.boundary = kIdentity},
                   const std::string &others = "") {
  std::string text = rewritten(inF(ops, others), options);
  if (occurrences(text, "func.func") == 0)
    return text;
  return detail::concat({occurrences(text, "memref.alloc("), " allocated, ",
                         occurrences(text, "memref.copy"), " copied"});
}

const std::string kFree = "0 allocated, 0 copied";
const std::string kOneBuffer = "1 allocated, 0 copied";
const std::string kStaged = "1 allocated, 1 copied";

} // namespace

TEST_CASE("a conflict copies the cheaper side") {
  const std::string update = " %w = tensor.insert %x into %m[%i, %i] : !m" + anyElementOf("%w");
  CHECK(decisionsOn(rowOf("%s", "%m", "%i") + update + reading("%s")) == "%s copies %s: saved");
  CHECK(decisionsOn(rowOf("%s", "%m", "%i") + writing("%s") + anyElementOf("%m")) ==
        "%w copies %s: later-read at %m_v");
}

TEST_CASE("a loop that swaps two rows copies rows, and keeps its buffer") {
  const std::string loop =
      inF("%r = scf.for %k = %c0 to %c4 step %c1 iter_args(%a = %m) -> !m {" +
          rowOf("%p", "%a", "%k") + rowOf("%q", "%a", "%i") + withRow("%b", "%q", "%a", "%k") +
          withRow("%d", "%p", "%b", "%i") + "scf.yield %d : !m }" + anyElementOf("%r"));
  const std::string text =
      rewritten(loop, {.boundary = kIdentity, .requireEquivalentYields = true});
  CHECK_HAS(text, "memref.alloc() {alignment = 64 : i64} : memref<4xf32>");
  CHECK(occurrences(text, "i64} : memref<4x4xf32>") == 0);
}

TEST_CASE("a result is computed where it is inserted") {
  CHECK(costOf(produced("%p") + kIntoRow) == kFree);
  CHECK(costOf("%p = math.exp %t : !t" + kIntoRow) == kFree);
  CHECK(costOf(produced("%q", "tensor<2x2xf32>") +
               "%p = tensor.collapse_shape %q [[0, 1]] : tensor<2x2xf32> into !t" + kIntoRow) ==
        kFree);
  CHECK(costOf("%p = scf.if %c -> !t {" + produced("%a") + "scf.yield %a : !t } else {" +
               produced("%b") + "scf.yield %b : !t }" + kIntoRow) == kFree);
}

TEST_CASE("also if the window's index or the container is made later") {
  CHECK(costOf(produced("%p") + "%j = arith.addi %i, %c1 : index" +
               withRow("%r", "%p", "%m", "%j") + anyElementOf("%r")) == kFree);
  CHECK(costOf(produced("%p") + "%all = tensor.empty() : !m" + withRow("%r", "%p", "%all", "%i") +
               anyElementOf("%r")) == kOneBuffer);
}

TEST_CASE("or where it is materialized, concatenated or padded") {
  CHECK(costOf(produced("%p") +
               "%r = bufferization.materialize_in_destination %p in %t : (!t, !t) -> !t") == kFree);
  CHECK(costOf(produced("%a", "!h") + produced("%b", "!h") +
               "%r = tensor.concat dim(0) %a, %b : (!h, !h) -> !t" + reading("%r")) == kOneBuffer);
  CHECK(costOf(produced("%a", "!h") +
               "%r = tensor.pad %a low[1] high[1] { ^bb0(%k: index): tensor.yield %x : f32 } : !h "
               "to !t" +
               reading("%r")) == kOneBuffer);
}

TEST_CASE("the copy of an operand goes straight to where its result is inserted") {
  CHECK(costOf("%p = tensor.insert %x into %t[%i] : !t" + kIntoRow + reading("%t")) ==
        "0 allocated, 1 copied");
}

TEST_CASE("an elementwise op writes over an input that dies there") {
  const std::string chain = produced("%a") + "%b = math.exp %a : !t %r = math.sqrt %b : !t";
  CHECK(costOf(chain + reading("%r")) == kOneBuffer);
  CHECK(costOf(chain + reading("%r") + "%late = tensor.extract %a[%i] : !t") ==
        "2 allocated, 0 copied");
}

TEST_CASE("or has its input produced in its output") {
  CHECK(costOf(produced("%a") + "%r = linalg.add ins(%a, %u : !t, !t) outs(%t : !t) -> !t" +
               reading("%r")) == kFree);
}

TEST_CASE("a loop body writes the window of its iter_arg, although it names the init") {
  CHECK(costOf("%all = tensor.empty() : !m "
               "%r = scf.for %k = %c0 to %c4 step %c1 iter_args(%a = %all) -> !m {" +
               rowOf("%s", "%all", "%k") + "%p = linalg.fill ins(%x : f32) outs(%s : !t) -> !t" +
               withRow("%n", "%p", "%a", "%k") + "scf.yield %n : !m }" + anyElementOf("%r")) ==
        kOneBuffer);
}

TEST_CASE("no result moves to a window that is still read") {
  CHECK(costOf(produced("%p") + anyElementOf("%m") + kIntoRow) == kStaged);
}

TEST_CASE("nor where a layout would force another copy") {
  CHECK(costOf(produced("%p") + "func.call @g(%p) : (!t) -> ()" + kIntoRow, {.boundary = kIdentity},
               "func.func private @g(!t {bufferization.access = \"read\"})") == kStaged);
}

TEST_CASE("an argument is reused only if it is marked writable") {
  const auto taking = [](const std::string &marks) {
    return costOf("", {.boundary = kIdentity},
                  "func.func @g(%p: !t " + marks +
                      ") -> !t { %r = math.exp %p : !t return %r : !t }");
  };
  CHECK(taking("") == kOneBuffer);
  CHECK(taking("{bufferization.writable = true}") == kFree);
}

TEST_CASE("alloc_tensor keeps a buffer of its own") {
  CHECK(costOf("%own = bufferization.alloc_tensor() : !t "
               "%p = linalg.exp ins(%t : !t) outs(%own : !t) -> !t" +
               kIntoRow) == kStaged);
}

TEST_CASE("without reuseBuffers, every new buffer is allocated") {
  const Options plain{.boundary = kIdentity, .reuseBuffers = false};
  CHECK(costOf(produced("%p") + kIntoRow, plain) == kStaged);
  CHECK(costOf(produced("%a") + "%r = math.exp %a : !t" + reading("%r"), plain) ==
        "2 allocated, 0 copied");
  CHECK(costOf(produced("%a", "!h") + "%r = tensor.concat dim(0) %a, %a : (!h, !h) -> !t" +
                   reading("%r"),
               plain) == "2 allocated, 2 copied");
}

TEST_CASE("windows at one symbol plus different constants can be disjoint") {
  const auto apartBy = [](const std::string &distance) {
    return decisionsOn("%d = arith.constant " + distance +
                       " : index %j = arith.addi %i, %d : index "
                       "%a = tensor.extract_slice %t[%i] [2] [1] : !t to !h "
                       "%b = tensor.extract_slice %t[%j] [2] [1] : !t to !h" +
                       writing("%a", "!h") + reading("%b", "!h"));
  };
  CHECK(apartBy("2") == kAllInPlace);
  CHECK(apartBy("1") == "%w copies %a: later-read at %v");
}

TEST_CASE("so can a loop's windows in different iterations") {
  const auto stepping = [](const std::string &step) {
    return decisionsOn("%d = arith.constant " + step +
                       " : index scf.for %k = %c0 to %i step %d { "
                       "%s = tensor.extract_slice %t[%k] [2] [1] : !t to !h" +
                       writing("%s", "!h") + "}");
  };
  CHECK(stepping("2") == kAllInPlace);
  CHECK_HAS(stepping("1"), "%w copies %s: later-read");
}

TEST_CASE("a loop that yields either a new buffer or its own copies neither") {
  CHECK(costOf("%r = scf.for %k = %c0 to %i step %c1 iter_args(%a = %t) -> !t {" + writing("%a") +
               "%y = scf.if %c -> !t {" + produced("%p") +
               "scf.yield %p : !t } else { scf.yield %w : !t } scf.yield %y : !t }" +
               reading("%r")) == kOneBuffer);
}

TEST_CASE("a shared tensor.empty ties nothing together") {
  CHECK(costOf("%e = tensor.empty() : !t %p = linalg.fill ins(%x : f32) outs(%e : !t) -> !t "
               "%q = linalg.exp ins(%t : !t) outs(%e : !t) -> !t" +
               withRow("%a", "%p", "%m", "0") + withRow("%r", "%q", "%a", "1") +
               anyElementOf("%r")) == kFree);
}

TEST_CASE("a size is the same index, however the program asks for it") {
  const auto updating = [](const std::string &size) {
    return costOf("", {.boundary = kIdentity},
                  "!d = tensor<?x?xf32> !r = tensor<?xf32> "
                  "func.func @g(%d: !d, %other: !d, %x: f32) -> !d { "
                  "%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index "
                  "%n = tensor.dim %d, %c1 : !d "
                  "%e = tensor.insert %x into %d[%c1, %c1] : !d "
                  "%row = tensor.extract_slice %e[0, 0] [1, %n] [1, 1] : !d to !r "
                  "%w = tensor.insert %x into %row[%c0] : !r %size = tensor.dim " +
                      size +
                      " %r = tensor.insert_slice %w into %e[0, 0] [1, %size] [1, 1] : !r into !d "
                      "return %r : !d }");
  };
  CHECK(updating("%d, %c1 : !d") == kFree);
  CHECK(updating("%e, %c1 : !d") == kFree);
  CHECK(updating("%w, %c0 : !r") == kFree);
  CHECK(updating("%d, %c0 : !d") != kFree);
  CHECK(updating("%other, %c1 : !d") != kFree);
}

TEST_CASE("a dimension of size 1 may be read at position 0 by an elementwise op") {
  const auto negating = [](const std::string &type) {
    return costOf(
        produced("%p", type) + "%o = tensor.empty() : " + type +
        " %q = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, "
        "affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]} "
        "ins(%p : " +
        type + ") outs(%o : " + type +
        ") { ^bb0(%a: f32, %b: f32): %n = arith.negf %a : f32 linalg.yield %n : f32 } -> " + type +
        " %v = tensor.extract %q[%i, %i] : " + type);
  };
  CHECK(negating("tensor<1x4xf32>") == kOneBuffer);
  CHECK(negating("tensor<2x4xf32>") == "2 allocated, 0 copied");
}

TEST_CASE("with frees, the first write takes a shared fill, and later ones fill again") {
  const std::string shared =
      "%e = tensor.empty() : !t %z = linalg.fill ins(%x : f32) outs(%e : !t) -> !t "
      "%a = tensor.insert %x into %z[%c0] : !t %va = tensor.extract %a[%i] : !t "
      "%b = tensor.insert %x into %z[%c1] : !t %vb = tensor.extract %b[%i] : !t ";
  CHECK(decisionsOn(shared) == "%a copies %z: later-read at %vb");
  CHECK(decisionsOn(shared, "", {.deallocate = true}) == "%b copies %z: reserved");
  CHECK(decisionsOn(shared + reading("%z"), "", {.deallocate = true}) ==
        "%a copies %z: later-read at %v; %b copies %z: later-read at %v");
  BufferOps copying = standardBufferOps();
  copying.refills = false;
  CHECK(opsOf(rewritten(inF(shared), {.deallocate = true}, copying)) ==
        "alloc linalg.fill store load linalg.fill store load dealloc");
}

TEST_CASE("with frees, a materialization keeps the shared tensor.empty that it names") {
  CHECK(costOf("%e = tensor.empty() : !t %a = linalg.fill ins(%x : f32) outs(%e : !t) -> !t" +
                   reading("%a") + produced("%p") +
                   "%r = bufferization.materialize_in_destination %p in %e : (!t, !t) -> !t "
                   "%k = tensor.extract %r[%i] : !t",
               {.deallocate = true}) == kOneBuffer);
}

TEST_CASE("nothing is computed early in a result whose op then gets another buffer") {
  const Module module =
      parsed(inF("%e = tensor.empty() : !t %z = linalg.fill ins(%x : f32) outs(%e : !t) -> !t "
                 "%g = linalg.map outs(%e : !t) (%old: f32) { %k = tensor.extract %z[%i] : !t "
                 "linalg.yield %k : f32 } %p = linalg.exp ins(%z : !t) outs(%g : !t) -> !t" +
                 reading("%g")));
  const Plan plan = analyze(module, {.deallocate = true})->plan();
  CHECK(plan.earlyValues().empty());
  CHECK(checkPlan(plan).error().message == kNothing);
}

TEST_CASE("an insert that nothing reads is not worth a copy of its source") {
  const std::string shifted =
      " %s = tensor.extract_slice %t[0] [3] [1] : !t to tensor<3xf32>"
      " %r = tensor.insert_slice %s into %t[1] [3] [1] : tensor<3xf32> into !t";
  CHECK(costOf(shifted + reading("%r")) == "1 allocated, 2 copied");
  CHECK(costOf(shifted) == kFree);
  CHECK(costOf("%b = memref.alloca() : memref<4xf32> %v = bufferization.to_tensor %b restrict "
               "writable : memref<4xf32> to !t"
               " %s = tensor.extract_slice %v[0] [3] [1] : !t to tensor<3xf32>"
               " %r = tensor.insert_slice %s into %v[1] [3] [1] : tensor<3xf32> into !t") ==
        "1 allocated, 2 copied");

  const std::string swapped =
      " %r:2 = scf.forall (%k) in (4) shared_outs(%a = %t, %b = %u) -> (!t, !t) {"
      " %p = tensor.extract_slice %a[%k] [1] [1] : !t to tensor<1xf32>"
      " %q = tensor.extract_slice %b[%k] [1] [1] : !t to tensor<1xf32> scf.forall.in_parallel {"
      " tensor.parallel_insert_slice %p into %b[%k] [1] [1] : tensor<1xf32> into !t"
      " tensor.parallel_insert_slice %q into %a[%k] [1] [1] : tensor<1xf32> into !t } }"
      " %second = tensor.extract %r#1[%i] : !t";
  CHECK(costOf(swapped + " %first = tensor.extract %r#0[%i] : !t") == "1 allocated, 3 copied");
  CHECK(costOf(swapped) == "0 allocated, 1 copied");
}

TEST_CASE("a window with unknown strides takes an elementwise result that is only inserted") {
  const auto inserting = [](const std::string &op) {
    return " %w = tensor.extract_slice %m[0, 0] [1, 4] [1, %i] : !m to !t %p = " + op +
           " %r = tensor.insert_slice %p into %m[0, 0] [1, 4] [1, %i] : !t into !m" +
           anyElementOf("%r");
  };
  const std::string exp = "linalg.exp ins(%t : !t) outs(%w : !t) -> !t";
  CHECK(costOf(inserting(exp)) == kFree);
  CHECK(costOf(inserting("math.exp %t : !t")) == kFree);
  // With a stride of 0, each of these would see one element in the place of four.
  CHECK(costOf(inserting(exp + reading("%p"))) == kStaged);
  CHECK(costOf(inserting("linalg.exp ins(%w : !t) outs(%w : !t) -> !t")) == kStaged);
  CHECK(costOf(inserting("linalg.softmax dimension(0) ins(%t : !t) outs(%w : !t) -> !t")) ==
        kStaged);
}

TEST_CASE("the analysis lists a collapse that must copy") {
  const auto collapsing = [](const std::string &sizes, const std::string &type) {
    return decisionsOnContiguous(
        "%s = tensor.extract_slice %m[1, 0] " + sizes + " [1, 1] : !m to " + type +
        " %r = tensor.collapse_shape %s [[0, 1]] : " + type + " into !t" + reading("%r"));
  };
  CHECK(collapsing("[2, 2]", "tensor<2x2xf32>") == "%r copies %s: layout");
  CHECK(collapsing("[1, 4]", "tensor<1x4xf32>") == kAllInPlace);
}

TEST_CASE("the analysis gives the type of a moved result, where an engine alone does not") {
  const Module module = parsed(inF(produced("%p") + kIntoRow));
  const Options options{.boundary = kIdentity};
  const Value moved = named(module, "%p");
  const std::string row = "memref<4xf32, strided<[1], offset: ?>>";
  CHECK(spelled(analyze(module, options)->getBufferType(moved)) == row);
  const Bufferized result = *bufferize(module, options);
  CHECK(result.bufferOf(moved).type().str() == row);
  CHECK(spelled(ModuleEngine<>(module, options).getBufferType(moved)) == "memref<4xf32>");
}

} // namespace bufinfer::test
// NOLINTEND(*-inefficient-string-concatenation)
