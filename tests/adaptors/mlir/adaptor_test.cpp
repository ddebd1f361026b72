// What the MLIR adaptor does beyond MLIR's own getBufferType. `agrees.mlir` holds the rest.
#include "buffer_types.hpp"
#include "harness/catch.hpp"

#include <mlir/InitAllDialects.h>
#include <mlir/Parser/Parser.h>

using mlir_adaptor::Boundary;
using mlir_adaptor::Options;

namespace {

/// A module with a function `@main`, in which `%a` and `%b` are windows of one buffer and `%far`
/// is in space 1. `!t` is their type, and values are known by the line that defines them.
class Module {
public:
  explicit Module(const std::string &body, const std::string &functions = "", Options options = {})
      : types(converter, std::move(options)) {
    mlir::registerAllDialects(context);
    text = R"(!t = tensor<4xf32>
      func.func @main(%c: i1, %n: index, %arg: !t) {
        %all = tensor.empty() : tensor<16xf32>
        %a = tensor.extract_slice %all[4] [4] [1] : tensor<16xf32> to !t
        %b = tensor.extract_slice %all[8] [4] [1] : tensor<16xf32> to !t
        %far = bufferization.alloc_tensor() {memory_space = 1} : !t
        )" +
           body + "\nreturn\n}\n" + functions;
    module = mlir::parseSourceString<mlir::ModuleOp>(text, mlir::ParserConfig(&context), "input");
    REQUIRE(module);
  }

  /// The line of the first mention of `name`.
  unsigned lineOf(const std::string &name) const {
    const std::size_t at = std::min(text.find(name + " ="), text.find(name + ":"));
    return 1 + static_cast<unsigned>(llvm::StringRef(text).take_front(at).count('\n'));
  }

  /// The last tensor that is defined on the line of `name`.
  mlir::Value value(const std::string &name) {
    mlir::Value found;
    const auto search = [&](mlir::ValueRange values) {
      for (const mlir::Value value : values)
        if (mlir::isa<mlir::TensorType>(value.getType()) &&
            mlir_adaptor::Adaptor::location(value).line == lineOf(name))
          found = value;
    };
    module->walk([&](mlir::Block *block) { search(block->getArguments()); });
    module->walk([&](mlir::Operation *op) { search(op->getResults()); });
    REQUIRE(static_cast<bool>(found));
    return found;
  }

  /// The buffer type, or the error's message.
  std::string operator[](const std::string &name) {
    const auto type = types.getBufferType(value(name));
    return type ? llvm::to_string(*type) : type.error().message;
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir_adaptor::TypeConverter converter{&context};
  mlir_adaptor::BufferTypes types;

private:
  std::string text;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

const std::string kIdentity = "memref<4xf32>";
const std::string kA = "memref<4xf32, strided<[1], offset: 4>>";
const std::string kB = "memref<4xf32, strided<[1], offset: 8>>";
const std::string kAOrB = "memref<4xf32, strided<[1], offset: ?>>";
const std::string kFullyDynamic = "memref<4xf32, strided<[?], offset: ?>>";

const std::string kForward = "func.func private @f(%p: !t) -> !t { return %p : !t }";
const std::string kCallA = "%r = call @f(%a) : (!t) -> !t\n";
const std::string kCallB = "%s = call @f(%b) : (!t) -> !t\n";

} // namespace

TEST_CASE("MLIR adaptor: allocations are fresh, and ops without a rule are unknown") {
  Module m(R"(%constant = arith.constant dense<1.0> : !t
              %exp = math.exp %constant : !t)");
  CHECK(m["%all"] == "memref<16xf32>");
  CHECK(m["%constant"] == kIdentity);
  CHECK(m["%exp"] == kFullyDynamic);
}

TEST_CASE("MLIR adaptor: index_cast keeps the layout and takes the new element type") {
  Module m(R"(%ints = tensor.empty() : tensor<8xi32>
              %odd = tensor.extract_slice %ints[1] [4] [2] : tensor<8xi32> to tensor<4xi32>
              %r = arith.index_cast %odd : tensor<4xi32> to tensor<4xindex>)");
  CHECK(m["%r"] == "memref<4xindex, strided<[2], offset: 1>>");
}

TEST_CASE("MLIR adaptor: affine control flow and regions of several blocks join their yields") {
  Module m(R"(%for:2 = affine.for %i = 0 to %n iter_args(%k = %n, %p = %a) -> (index, !t) {
                affine.yield %k, %b : index, !t
              }
              %if = affine.if affine_set<(i) : (i >= 1)>(%n) -> !t {
                affine.yield %a : !t
              } else {
                affine.yield %b : !t
              }
              %region = scf.execute_region -> !t {
                cf.cond_br %c, ^left, ^right
              ^left:
                scf.yield %a : !t
              ^right:
                scf.yield %b : !t
              })");
  CHECK(m["%for"] == kAOrB);
  CHECK(m["%if"] == kAOrB);
  CHECK(m["%region"] == kAOrB);
}

TEST_CASE("MLIR adaptor: a block argument joins its edges, and is unknown without any") {
  Module m(R"(  cf.br ^loop(%a : !t)
              ^dead(%unreached: !t):
                return
              ^loop(%p: !t):
                %k = arith.constant 0 : i32
                cf.switch %k : i32, [default: ^exit, 1: ^loop(%p : !t), 2: ^loop(%b : !t)]
              ^exit:)");
  CHECK(m["%p"] == kAOrB);
  CHECK(m["%unreached"] == kFullyDynamic);
}

TEST_CASE("MLIR adaptor: a conflict of memory spaces has MLIR's message and both origins") {
  Module m(R"(%select = arith.select %c, %a, %far : !t
              %if = scf.if %c -> !t { scf.yield %a : !t } else { scf.yield %far : !t }
              %switch = scf.index_switch %n -> !t case 0 { scf.yield %a : !t }
                                                  default { scf.yield %far : !t }
              %for = scf.for %i = %n to %n step %n iter_args(%p = %a) -> !t { scf.yield %far : !t }
              cf.cond_br %c, ^next(%a : !t), ^next(%far : !t)
              ^next(%q: !t):)");
  CHECK(m["%select"] == "inconsistent memory space on true/false operands");
  CHECK(m["%if"] == "inconsistent memory space on then/else branches");
  CHECK(m["%switch"] == "inconsistent memory space on switch cases");
  CHECK(m["%for"] == "init_arg and yielded value bufferize to inconsistent memory spaces");
  CHECK(m["%q"] == "incoming operands of block argument have inconsistent memory spaces");
  CHECK(m["%a"] == kA);

  const bufinfer::Diagnostic error = m.types.getBufferType(m.value("%if")).error();
  CHECK(error.location.file == "input");
  CHECK(error.location.line == m.lineOf("%if"));
  REQUIRE(error.notes.size() == 2);
  CHECK(error.notes[0].location.line == m.lineOf("%all"));
  CHECK(error.notes[1].message == "result #0 of bufferization.alloc_tensor is in memory space 1");
}

TEST_CASE("MLIR adaptor: the default memory space may be an encoding, or missing") {
  const std::string body = R"(%r = tensor.empty() : tensor<4xf32, #gpu.address_space<private>>)";
  CHECK(Module(body, "", {.types = {.defaultSpace = bufinfer::encodingAsSpace}})["%r"] ==
        "memref<4xf32, #gpu.address_space<private>>");
  Module m(body, "func.func @g(%p: !t {bufferization.buffer_layout = strided<[2]>}) { return }",
           {.types = {.defaultSpace = bufinfer::noDefaultSpace}});
  CHECK(m["%r"] == "could not infer memory space");
  CHECK(m["%p"] == "could not infer memory space");
  CHECK(m["%far"] == "memref<4xf32, 1>");
}

TEST_CASE("MLIR adaptor: a type that no memref can have is an error") {
  Module m("%r = tensor.empty() : tensor<4x!shape.size>",
           "func.func @g(%p: !t {bufferization.buffer_layout = strided<[4, 1]>}) { return }");
  CHECK(!m.types.getBufferType(m.value("%r")));
  CHECK(m["%p"] == "bufferization.buffer_layout does not fit the argument's type");
}

TEST_CASE("MLIR adaptor: layouts are inferred across calls") {
  SECTION("a private function takes the join over its callers, and every call its result") {
    CHECK(Module(kCallA, kForward)["%r"] == kA);
    Module m(kCallA + kCallB, kForward);
    CHECK(m["%s"] == kAOrB);
    CHECK(m["%r"] == kAOrB);
    CHECK(m["%p"] == kAOrB);
    CHECK(m["%arg"] == kFullyDynamic);
  }
  SECTION("through recursion and several returns") {
    Module m(kCallA, R"(func.func private @f(%p: !t) -> !t {
                          %stop = arith.constant true
                          cf.cond_br %stop, ^done, ^again
                        ^done:
                          return %p : !t
                        ^again:
                          %inner = call @f(%p) : (!t) -> !t
                          return %inner : !t
                        })");
    CHECK(m["%inner"] == kA);
    CHECK(m["%r"] == kA);
  }
  SECTION("a public function's results are inferred, but not its arguments") {
    Module m(kCallA, R"(func.func @f(%p: !t) -> !t {
                          %new = tensor.empty() : !t
                          return %new : !t
                        })");
    CHECK(m["%p"] == kFullyDynamic);
    CHECK(m["%r"] == kIdentity);
  }
  SECTION("not for a function without callers, without a body, or whose address is taken") {
    CHECK(Module("", kForward)["%p"] == kFullyDynamic);
    CHECK(Module(kCallA, "func.func private @f(!t) -> !t")["%r"] == kFullyDynamic);
    CHECK(Module(kCallA + "%g = func.constant @f : (!t) -> !t", kForward)["%p"] == kFullyDynamic);
  }
  SECTION("callers that disagree on the memory space fall back to the default one") {
    CHECK(Module(kCallA + "%s = call @f(%far) : (!t) -> !t", kForward)["%p"] == kAOrB);
  }
  SECTION("a nested module has functions of its own") {
    Module m(kCallA, kForward + R"(
             module { func.func private @f(%other: !t) { return } })");
    CHECK(m["%other"] == kFullyDynamic);
    CHECK(m["%p"] == kA);
  }
}

TEST_CASE("MLIR adaptor: other function boundaries ignore callers and returns") {
  const auto both = [](const mlir_adaptor::BoundaryOptions &boundary) {
    Module m(kCallA, kForward, {.boundary = boundary});
    CHECK(m["%p"] == m["%r"]);
    return m["%r"];
  };
  const auto inSpaceSeven = [](mlir::Value value) -> mlir::BaseMemRefType {
    mlir::Builder builder(value.getContext());
    return mlir::MemRefType::get({4}, builder.getF32Type(), mlir::AffineMap(),
                                 builder.getI64IntegerAttr(7));
  };
  CHECK(both({Boundary::Identity}) == kIdentity);
  CHECK(both({Boundary::FullyDynamic}) == kFullyDynamic);
  CHECK(both({.type = inSpaceSeven}) == "memref<4xf32, 7>");
  CHECK(Module(kCallA, kForward,
               {.types = {.unknownType = bufinfer::identityLayout},
                .boundary = {Boundary::KeepTensors}})["%r"] == kIdentity);
}

TEST_CASE("MLIR adaptor: invalidate forgets types and calls") {
  Module m(kCallA + kCallB, kForward);
  CHECK(m["%s"] == kAOrB);
  m.value("%r").getDefiningOp()->erase();
  m.types.invalidate();
  CHECK(m["%s"] == kB);
}
