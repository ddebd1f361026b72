// The pass `bufinfer-bufferize`: its options, its failures, and ops that it knows only by
// interface.
#include "buffer_types.hpp"
#include "harness/catch.hpp"
#include "toy_dialect.hpp"

#include <bufinfer_mlir.hpp>

#include <mlir/IR/Verifier.h>
#include <mlir/InitAllDialects.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>

namespace {

/// A module before and after the pass. `!t` is `tensor<4xf32>`, and `!m` is `tensor<2x2xf32>`.
class Bufferized {
public:
  /// With the options of a pipeline string.
  explicit Bufferized(const std::string &text, const std::string &options = kUsual) {
    std::unique_ptr<mlir::Pass> pass = bufinfer_mlir::createBufferizePass();
    REQUIRE(mlir::succeeded(
        pass->initializeOptions(options, [](const llvm::Twine &) { return mlir::failure(); })));
    run(text, std::move(pass));
  }
  Bufferized(const std::string &text, const bufinfer_mlir::Options &options) {
    run(text, bufinfer_mlir::createBufferizePass(options));
  }

  std::size_t count(llvm::StringRef part) const {
    INFO(messages);
    REQUIRE(succeeded);
    return llvm::StringRef(after).count(part);
  }
  bool says(llvm::StringRef part) const { return llvm::StringRef(messages).contains(part); }

  static inline const std::string kUsual =
      "bufferize-function-boundaries allow-return-allocs-from-loops";

  bool succeeded = false;
  std::string before;
  std::string after;
  std::string messages; ///< Each as `line: text`, notes too.

private:
  void run(const std::string &text, std::unique_ptr<mlir::Pass> pass) {
    mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
    mlir::registerAllDialects(context);
    context.loadDialect<toy::ToyDialect>();
    context.allowUnregisteredDialects();
    const mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
      record(diagnostic);
      for (const mlir::Diagnostic &note : diagnostic.getNotes())
        record(note);
    });
    auto module = mlir::parseSourceString<mlir::ModuleOp>(
        "!t = tensor<4xf32> !m = tensor<2x2xf32> " + text, mlir::ParserConfig(&context));
    INFO(messages);
    REQUIRE(module);
    before = llvm::to_string(*module->getOperation());
    mlir::PassManager manager(&context);
    manager.addPass(std::move(pass));
    succeeded = mlir::succeeded(manager.run(*module));
    after = llvm::to_string(*module->getOperation());
  }

  void record(const mlir::Diagnostic &diagnostic) {
    messages += std::to_string(mlir_adaptor::locationOf(diagnostic.getLocation()).line) + ": " +
                diagnostic.str() + "\n";
  }
};

const std::string kUpdateAndRead = R"(func.func @f(%t: !t, %x: f32, %i: index) -> (!t, f32) {
  %u = tensor.insert %x into %t[%i] : !t
  %y = tensor.extract %t[%i] : !t
  return %u, %y : !t, f32
})";

const std::string kSwap = R"(func.func @f(%a: !t, %b: !t, %n: index) -> !t {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %b) -> (!t, !t) {
    scf.yield %q, %p : !t, !t
  }
  return %r#0 : !t
})";

TEST_CASE("MLIR pass: the defaults are those of One-Shot Bufferize") {
  const Bufferized kept(kUpdateAndRead, "");
  CHECK(kept.count("func.func @f(%arg0: tensor<4xf32>") == 1);
  CHECK(kept.count("bufferization.to_buffer %arg0") == 1);
  CHECK(kept.count("alignment = 64") == 1);
  CHECK(Bufferized(kSwap, "bufferize-function-boundaries")
            .says("is not equivalent to the corresponding iter bbArg"));
  CHECK(Bufferized(kSwap).count("memref.copy") == 0);
}

TEST_CASE("MLIR pass: a constant of unknown size becomes no global") {
  const std::string text = R"(func.func @f() -> (tensor<?xf32>, tensor<*xf32>) {
    %a = arith.constant dense_resource<blob> : tensor<?xf32>
    %b = arith.constant dense_resource<blob> : tensor<*xf32>
    return %a, %b : tensor<?xf32>, tensor<*xf32>
  })";
  CHECK(Bufferized(text).says("2: op was not bufferized: 'arith.constant'"));
  CHECK(Bufferized(text, Bufferized::kUsual + " allow-unknown-ops").count("memref.global") == 0);
}

TEST_CASE("MLIR pass: a refusal is located, and leaves the IR as it was") {
  const Bufferized unknown(R"(func.func @f(%t: !t) -> !t {
    %u = "toy.twice"(%t) : (!t) -> !t
    %v = "other.op"(%u) : (!t) -> !t
    return %v : !t
  })");
  CHECK(unknown.says("3: op was not bufferized: 'other.op'"));
  CHECK(unknown.after == unknown.before);

  const Bufferized spaces(R"(func.func @f(%t: !t, %c: i1) -> !t {
    %far = "toy.upload"(%t) : (!t) -> !t
    %r = arith.select %c, %t, %far : !t
    return %r : !t
  })");
  CHECK(spaces.says("3: inconsistent memory space on true/false operands"));
  CHECK(spaces.says("\n2: "));
  CHECK(spaces.after == spaces.before);
}

TEST_CASE("MLIR pass: remarks and attributes tell what is copied") {
  const Bufferized explained(kUpdateAndRead, Bufferized::kUsual + " explain-copies");
  CHECK(explained.says("2: operand #1 of 'tensor.insert' is copied: its buffer holds contents"));
  CHECK(explained.says("3: it conflicts with operand #0 of 'tensor.extract'"));
  const Bufferized marked(kUpdateAndRead, Bufferized::kUsual + " test-analysis-only");
  CHECK(marked.count(R"(__inplace_operands_attr__ = ["none", "false", "none"])") == 1);
  CHECK(marked.count("memref") == 0);
}

TEST_CASE("MLIR pass: the callbacks of BufferizationOptions are honoured") {
  using namespace mlir;
  bufferization::BufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  SECTION("allocation and copy") {
    options.allocationFn = [](OpBuilder &b, Location at, MemRefType type, ValueRange sizes,
                              unsigned) -> FailureOr<Value> {
      return memref::AllocaOp::create(b, at, type, sizes).getResult();
    };
    options.memCpyFn = [](OpBuilder &b, Location at, Value from, Value to) {
      linalg::CopyOp::create(b, at, from, to);
      return success();
    };
    const Bufferized result(kUpdateAndRead, options);
    CHECK(result.count("memref.alloca") == 1);
    CHECK(result.count("linalg.copy") == 1);
  }
  SECTION("a callback that fails") {
    options.memCpyFn = [](OpBuilder &, Location, Value, Value) { return failure(); };
    const Bufferized result(kUpdateAndRead, options);
    CHECK_FALSE(result.succeeded);
    CHECK(result.says("2: the copy callback failed"));
  }
  SECTION("the op filter") {
    options.opFilter.denyOperation("tensor.extract");
    const Bufferized result(kUpdateAndRead, options);
    CHECK(result.count("tensor.extract") == 1);
    CHECK(result.count("memref.store") == 1);
  }
  SECTION("the default space") {
    options.defaultMemorySpaceFn = [](TensorType type) {
      return std::optional<Attribute>(Builder(type.getContext()).getStringAttr("near"));
    };
    CHECK(Bufferized(kUpdateAndRead, options).count(R"(-> (memref<4xf32, "near">, f32))") == 1);
  }
  SECTION("the types of arguments and results") {
    options.setFunctionBoundaryTypeConversion(
        bufferization::LayoutMapOption::FullyDynamicLayoutMap);
    CHECK(Bufferized(kUpdateAndRead, options)
              .count("-> (memref<4xf32, strided<[?], offset: ?>>, f32)") == 1);
  }
}

TEST_CASE("MLIR pass: a later fill goes round a result that is computed in its window") {
  const Bufferized result(R"(func.func @f(%t: !t, %zero: f32) -> tensor<7xf32> {
    %e = tensor.empty() : !t
    %x = linalg.exp ins(%t : !t) outs(%e : !t) -> !t
    %wide = tensor.empty() : tensor<7xf32>
    %z = linalg.fill ins(%zero : f32) outs(%wide : tensor<7xf32>) -> tensor<7xf32>
    %r = tensor.insert_slice %x into %z[1] [4] [1] : !t into tensor<7xf32>
    return %r : tensor<7xf32>
  })");
  CHECK(result.count("memref.copy") == 0);
  CHECK(result.count("linalg.fill") == 2);
  CHECK(result.count("[0] [1] [1]") == 1);
  CHECK(result.count("[5] [2] [1]") == 1);
}

TEST_CASE("MLIR pass: a broadcast of a filled tensor is filled again, not copied") {
  const Bufferized result(R"(!rows = tensor<2x4xf32>
  func.func @f(%x: f32, %y: f32, %i: index) -> (!rows, !rows) {
    %row = tensor.splat %x : !t
    %e = tensor.empty() : !rows
    %all = linalg.broadcast ins(%row : !t) outs(%e : !rows) dimensions = [0]
    %r = tensor.insert %y into %all[%i, %i] : !rows
    return %all, %r : !rows, !rows
  })");
  CHECK(result.count("memref.copy") == 0);
  CHECK(result.count("linalg.fill") == 2);
}

TEST_CASE("MLIR pass: inferred strides survive the rewrite") {
  const Bufferized result(R"(
    func.func private @first(%t: !m, %i: index) -> f32 {
      %flat = tensor.collapse_shape %t [[0, 1]] : !m into !t
      %x = tensor.extract %flat[%i] : !t
      return %x : f32
    }
    func.func @f(%c: i1, %x: f32, %i: index) -> f32 {
      %all = tensor.splat %x : tensor<4x2xf32>
      %a = tensor.extract_slice %all[0, 0] [2, 2] [1, 1] : tensor<4x2xf32> to !m
      %b = tensor.extract_slice %all[2, 0] [2, 2] [1, 1] : tensor<4x2xf32> to !m
      cf.br ^loop(%a : !m)
    ^loop(%w: !m):
      %y = call @first(%w, %i) : (!m, index) -> f32
      cf.cond_br %c, ^loop(%b : !m), ^end
    ^end:
      return %y : f32
    })");
  CHECK(result.count("@first(%arg0: memref<2x2xf32, strided<[2, 1], offset: ?>>") == 1);
  CHECK(result.count("memref.copy") == 0);
}

TEST_CASE("MLIR pass: a result is computed where it ends up") {
  const std::string inserted = R"(func.func @f(%all: tensor<16xf32>, %x: f32, %i: index)
      -> tensor<16xf32> {
    %e = tensor.empty() : !t
    %part = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
    %at = arith.muli %i, %i : index
    %r = tensor.insert_slice %part into %all[%at] [4] [1] : !t into tensor<16xf32>
    return %r : tensor<16xf32>
  })";
  CHECK(Bufferized(inserted).count("memref.alloc") == 0);
  CHECK(Bufferized(inserted).count("memref.copy") == 0);
  CHECK(Bufferized(inserted, Bufferized::kUsual + " reuse-buffers=false").count("linalg.fill") ==
        2);

  const Bufferized padded(R"(func.func @f(%t: !t, %x: f32) -> tensor<7xf32> {
    %sum = arith.addf %t, %t : !t
    %r = tensor.pad %sum low[1] high[2] {
    ^bb0(%i: index):
      tensor.yield %x : f32
    } : !t to tensor<7xf32>
    return %r : tensor<7xf32>
  })");
  CHECK(padded.count("memref.alloc") == 1);
  CHECK(padded.count("memref.copy") == 0);
  CHECK(padded.count("linalg.fill") == 2);
}

TEST_CASE("MLIR pass: a copy of one repeated element is a fill") {
  const Bufferized result(R"(func.func @f(%x: f32, %i: index) -> !t {
    %zeros = arith.constant dense<0.0> : !t
    %u = tensor.insert %x into %zeros[%i] : !t
    return %u : !t
  })");
  CHECK(result.count("linalg.fill") == 1);
  CHECK(result.count("memref.copy") == 0);
}

TEST_CASE("MLIR pass: a thread saves a source before any of its inserts") {
  const Bufferized result(R"(func.func @f(%a: !m, %b: !m) -> (!m, !m) {
    %r:2 = scf.forall (%i) in (2) shared_outs(%p = %a, %q = %b) -> (!m, !m) {
      %x = tensor.extract_slice %p[%i, 0] [1, 2] [1, 1] : !m to tensor<2xf32>
      %y = tensor.extract_slice %q[%i, 0] [1, 2] [1, 1] : !m to tensor<2xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %y into %p[%i, 0] [1, 2] [1, 1] : tensor<2xf32> into !m
        tensor.parallel_insert_slice %x into %q[%i, 0] [1, 2] [1, 1] : tensor<2xf32> into !m
      }
    }
    return %r#0, %r#1 : !m, !m
  })");
  REQUIRE(result.count("memref.copy") >= 3);
  const llvm::StringRef first = llvm::StringRef(result.after).split("memref.copy").second;
  CHECK(first.split('\n').first.contains(", %alloc"));
}

TEST_CASE("MLIR pass: a reshape takes a contiguous window as it is") {
  const Bufferized result(R"(func.func @f(%x: f32, %i: index) -> f32 {
    %all = tensor.splat %x : tensor<8xf32>
    %start = tensor.extract_slice %all[0] [4] [1] : tensor<8xf32> to !t
    %shape = arith.constant dense<2> : tensor<2xindex>
    %r = tensor.reshape %start(%shape) : (!t, tensor<2xindex>) -> !m
    %y = tensor.extract %r[%i, %i] : !m
    return %y : f32
  })");
  CHECK(result.count("memref.reshape") == 1);
  CHECK(result.count("memref.alloc") == 1);
}

TEST_CASE("MLIR pass: ops that are known only by their interfaces") {
  SECTION("one runs in place, unless its operand is still needed") {
    const std::string start = R"(func.func @f(%t: !t) -> (!t, !t) {
      %u = "toy.twice"(%t) : (!t) -> !t )";
    CHECK(Bufferized(start + "return %u, %u : !t, !t }").count("memref.copy") == 0);
    CHECK(Bufferized(start + "return %u, %t : !t, !t }").count("memref.copy") == 1);
  }
  SECTION("one gives two views") {
    const std::string start = R"(func.func @f(%x: f32, %i: index) -> f32 {
      %all = tensor.from_elements %x, %x, %x, %x, %x, %x, %x, %x : tensor<8xf32>
      %a, %b = "toy.halves"(%all) : (tensor<8xf32>) -> (!t, !t)
      %u = "toy.twice"(%b) : (!t) -> !t )";
    const Bufferized alone(start + "%y = tensor.extract %u[%i] : !t return %y : f32 }");
    CHECK(alone.count("memref.copy") == 0);
    CHECK(alone.count("outs(%subview : memref<4xf32, strided<[1], offset: 4>>)") +
              alone.count("outs(%subview_0 : memref<4xf32, strided<[1], offset: 4>>)") ==
          1);
    CHECK(Bufferized(start + "%y = tensor.extract %all[%i] : tensor<8xf32> return %y : f32 }")
              .count("memref.copy") == 1);
  }
  SECTION("a loop carries a transposed view") {
    const Bufferized result(R"(func.func @f(%x: f32, %n: index) -> f32 {
      %m = tensor.from_elements %x, %x, %x, %x : !m
      %r = scf.for %i = %n to %n step %n iter_args(%a = %m) -> !m {
        %b = "toy.transposed"(%a) : (!m) -> !m
        scf.yield %b : !m
      }
      %y = tensor.extract %r[%n, %n] : !m
      return %y : f32
    })");
    CHECK(result.count("-> (memref<2x2xf32, strided<[?, ?]>>)") == 1);
    CHECK(result.count("memref.copy") == 0);
  }
  SECTION("a transposed view is not taken for the window that it was made of") {
    CHECK(Bufferized(R"(func.func @f(%all: tensor<4x2xf32>) -> tensor<4x2xf32> {
      %a = tensor.extract_slice %all[0, 0] [2, 2] [1, 1] : tensor<4x2xf32> to !m
      %b = "toy.transposed"(%a) : (!m) -> !m
      %r = tensor.insert_slice %b into %all[0, 0] [2, 2] [1, 1] : !m into tensor<4x2xf32>
      return %r : tensor<4x2xf32>
    })")
              .count("memref.copy") >= 2);
  }
  SECTION("one allocates for itself in another space") {
    const Bufferized result(R"(func.func @f(%t: !t) -> !t {
      %far = "toy.upload"(%t) : (!t) -> !t
      %u = "toy.twice"(%far) : (!t) -> !t
      return %u : !t
    })");
    CHECK(result.count("-> memref<4xf32, 1>") == 1);
    CHECK(result.count("memref.alloc") == 1);
    CHECK(result.count("tensor") == 0);
  }
  SECTION("one has a region") {
    const std::string start = R"(func.func @f(%t: !t, %x: f32, %i: index) -> (!t, !t) {
      %r = "toy.scope"(%t) ({
      ^bb0(%a: !t):
        %u = tensor.insert %x into %a[%i] : !t
        "toy.yield"(%u) : (!t) -> ()
      }) : (!t) -> !t )";
    const Bufferized inPlace(start + "return %r, %r : !t, !t }");
    CHECK(inPlace.count("memref.alloc") == 0);
    CHECK(inPlace.count("tensor") == 0);
    CHECK(Bufferized(start + "return %r, %t : !t, !t }").count("memref.copy") == 1);
  }
}

TEST_CASE("MLIR pass: deallocate frees each buffer") {
  const std::string frees = Bufferized::kUsual + " deallocate";
  SECTION("a loop swaps two buffers") {
    const std::string steps = R"(func.func @f(%x: f32) -> f32 {
      %start = tensor.splat %x : !m
      %last = affine.for %i = 0 to 9 iter_args(%old = %start) -> !m {
        %empty = tensor.empty() : !m
        %new = linalg.transpose ins(%old : !m) outs(%empty : !m) permutation = [1, 0]
        affine.yield %new : !m
      }
      %c0 = arith.constant 0 : index
      %y = tensor.extract %last[%c0, %c0] : !m
      return %y : f32
    })";
    CHECK(Bufferized(steps).count("memref.dealloc") == 0);
    const Bufferized result(steps, frees);
    CHECK(result.count("-> (memref<2x2xf32>, memref<2x2xf32>)") == 1);
    CHECK(result.count("memref.dealloc") == 2);
  }
  SECTION("a shared empty tensor is not held between its uses") {
    const Bufferized result(R"(func.func @f(%x: f32, %i: index) -> (f32, f32) {
      %e = tensor.empty() : !t
      %a = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
      %first = tensor.extract %a[%i] : !t
      %other = tensor.splat %first : tensor<9xf32>
      %y = tensor.extract %other[%i] : tensor<9xf32>
      %b = linalg.fill ins(%y : f32) outs(%e : !t) -> !t
      %second = tensor.extract %b[%i] : !t
      return %first, %second : f32, f32
    })",
                            frees);
    CHECK(result.after.find("memref.dealloc") < result.after.find("memref<9xf32>"));
  }
  SECTION("a flag travels between blocks, and a borrowed result is cloned") {
    const Bufferized result(R"(func.func @f(%given: memref<4xf32>, %c: i1) -> memref<4xf32> {
      %new = memref.alloc() : memref<4xf32>
      cf.cond_br %c, ^end(%new : memref<4xf32>), ^end(%given : memref<4xf32>)
    ^end(%either: memref<4xf32>):
      return %either : memref<4xf32>
    })",
                            frees);
    CHECK(result.count(": memref<4xf32>, i1)") == 2);
    CHECK(result.count("memref.dealloc") == 1);
    CHECK(result.count("memref.copy") == 1);
  }
  SECTION("a private function drops a result that is its argument") {
    const Bufferized result(R"(
      func.func private @same(%m: memref<4xf32>, %x: f32) -> (memref<4xf32> {my.a}, f32 {my.b}) {
        return %m, %x : memref<4xf32>, f32
      }
      func.func @f(%x: f32, %i: index) -> f32 {
        %new = memref.alloc() : memref<4xf32>
        %r:2 = call @same(%new, %x) : (memref<4xf32>, f32) -> (memref<4xf32>, f32)
        %y = memref.load %r#0[%i] : memref<4xf32>
        return %y : f32
      })",
                            frees);
    CHECK(result.count("-> (f32 {my.b})") == 1);
    CHECK(result.count("memref.load %alloc[") == 1);
    CHECK(result.count("memref.dealloc") == 1);
  }
  SECTION("an address that is returned is refused, unless the program frees its buffer") {
    const auto leaking = [](const std::string &attributes) {
      return "func.func @f() -> index {\n %m = memref.alloc() " + attributes + R"( : memref<4xf32>
        %p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index
        return %p : index
      })";
    };
    const Bufferized refused(leaking(""), frees);
    CHECK_FALSE(refused.succeeded);
    CHECK(refused.says("3: cannot free"));
    CHECK(refused.says("2: the buffer is defined here"));
    CHECK(
        Bufferized(leaking("{bufferization.manual_deallocation}"), frees).count("memref.dealloc") ==
        0);
  }
}

TEST_CASE("MLIR pass: an arena holds the static buffers, at their alignments") {
  const Bufferized result(R"(func.func @f() {
    %a = memref.alloc() {alignment = 256} : memref<4xf32>
    %b = memref.alloc() {alignment = 256} : memref<4xf32>
    memref.copy %a, %b : memref<4xf32> to memref<4xf32>
    return
  })",
                          "arena");
  CHECK(result.count("memref.alloc") == 1);
  CHECK(result.count("alignment = 256") == 1);
  CHECK(result.count("arith.constant 256 : index") == 1);
  CHECK(result.count("memref.view") == 2);
  CHECK(result.count("memref.dealloc") == 1);
}

TEST_CASE("MLIR adaptor: an op that it does not name is asked through its interface") {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<toy::ToyDialect>();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(R"(
    %t = builtin.unrealized_conversion_cast to tensor<2x3xf32>
    %far = "toy.upload"(%t) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %u = "toy.transposed"(%far) : (tensor<2x3xf32>) -> tensor<3x2xf32>)",
                                                        mlir::ParserConfig(&context));
  REQUIRE(module);
  mlir_adaptor::TypeConverter converter(&context);
  const auto type =
      mlir_adaptor::BufferTypes(converter).getBufferType(module->getBody()->back().getResult(0));
  REQUIRE(type);
  CHECK(llvm::to_string(*type) == "memref<3x2xf32, strided<[1, 3]>, 1>");
}

} // namespace
