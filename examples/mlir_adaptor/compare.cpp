// Holds the adaptor against `mlir::bufferization::getBufferType`: its answers, or its speed.
#include "buffer_types.hpp"

#include <llvm/Support/Format.h>
#include <llvm/Support/ScopedPrinter.h>
#include <mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h>
#include <mlir/InitAllDialects.h>
#include <mlir/Parser/Parser.h>

#include <chrono>

using mlir::bufferization::BufferizationOptions;
using mlir::bufferization::BufferizationState;
using mlir::bufferization::LayoutMapOption;
using mlir_adaptor::Boundary;
using mlir_adaptor::BufferTypes;
using mlir_adaptor::TypeConverter;

namespace {

constexpr const char *kUsage = R"(usage: mlir_compare [--time | --time-alone] FILE...

Checks that each tensor value gets the type that MLIR's getBufferType gives it.
  --time        Prints instead the median microseconds to predict every value: by a new engine,
                by a new engine with a new type converter, and by MLIR; then the two ratios.
  --time-alone  Leaves out MLIR, which takes exponential time on some inputs, and uses the
                default options, which infer layouts across calls.
)";

using Values = std::vector<mlir::Value>;

/// Block by block, outer blocks first.
Values tensorsOf(mlir::Operation *root) {
  Values tensors;
  const auto add = [&](mlir::ValueRange values) {
    llvm::copy_if(values, std::back_inserter(tensors),
                  [](mlir::Value value) { return mlir::isa<mlir::TensorType>(value.getType()); });
  };
  root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Block *block) {
    add(block->getArguments());
    for (mlir::Operation &op : *block)
      add(op.getResults());
  });
  return tensors;
}

/// MLIR has no rule for affine control flow, and its `index_cast` keeps the old element type.
bool mlirIsNoReference(mlir::Value value) {
  return mlir::isa_and_nonnull<mlir::affine::AffineForOp, mlir::affine::AffineIfOp,
                               mlir::arith::IndexCastOp>(value.getDefiningOp());
}

/// The same choices for both sides. MLIR takes `tensor.empty` and constants for unknown ops, so
/// the two can agree only if unknown values get the identity layout.
struct Settings {
  explicit Settings(Boundary mode) {
    ours = {bufinfer::PromoteToDynamic(), {.unknownType = bufinfer::identityLayout}, {mode}};
    theirs.bufferizeFunctionBoundaries = true;
    theirs.allowUnknownOps = true;
    theirs.setFunctionBoundaryTypeConversion(mode == Boundary::Identity
                                                 ? LayoutMapOption::IdentityLayoutMap
                                                 : LayoutMapOption::FullyDynamicLayoutMap);
    theirs.unknownTypeConverterFn = [](mlir::TensorType type, mlir::Attribute space,
                                       const BufferizationOptions &) {
      return mlir::bufferization::getMemRefTypeWithStaticIdentityLayout(type, space);
    };
  }

  mlir::Type mlirType(mlir::Value value) const {
    return mlir::bufferization::getBufferType(value, theirs, state).value_or(nullptr);
  }

  mlir_adaptor::Options ours;
  BufferizationOptions theirs;
  BufferizationState state;
};

struct Totals {
  std::size_t equal = 0;
  std::size_t different = 0;
  std::size_t unanswered = 0;
  std::size_t skippedFiles = 0;
};

void check(mlir::MLIRContext &context, const Values &tensors, Totals &totals) {
  if (llvm::any_of(tensors, mlirIsNoReference)) {
    ++totals.skippedFiles;
    return;
  }
  TypeConverter converter(&context);
  for (const Boundary mode : {Boundary::Identity, Boundary::FullyDynamic}) {
    const Settings settings(mode);
    BufferTypes types(converter, settings.ours);
    for (const mlir::Value value : tensors) {
      const auto ours = types.getBufferType(value);
      const mlir::Type theirs = settings.mlirType(value);
      // Identity maps that differ only in unused symbols are one layout, and are spelled alike.
      if (!theirs || theirs == *ours ||
          (ours && llvm::to_string(theirs) == llvm::to_string(*ours))) {
        ++(theirs ? totals.equal : totals.unanswered);
        continue;
      }
      ++totals.different;
      llvm::outs() << mlir_adaptor::Adaptor::location(value).str() << ": MLIR gives " << theirs
                   << ", the adaptor gives ";
      (ours ? llvm::outs() << *ours : llvm::outs() << ours.error().message) << '\n';
    }
  }
}

/// Each work's median. They take turns, so that a busy machine slows all of them alike.
std::vector<double> microseconds(const std::vector<std::function<void()>> &works) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kFewestRuns = 5;
  constexpr auto kTurn = std::chrono::milliseconds(10);
  std::vector<std::vector<double>> runs(works.size());
  const auto deadline = Clock::now() + std::chrono::milliseconds(500);
  while (Clock::now() < deadline || runs.front().size() < kFewestRuns)
    for (std::size_t i = 0; i < works.size(); ++i)
      for (auto start = Clock::now(), end = start + kTurn; start < end; start = Clock::now()) {
        works[i]();
        runs[i].push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
      }
  std::vector<double> medians;
  for (std::vector<double> &times : runs) {
    llvm::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

void time(mlir::MLIRContext &context, const Values &tensors, bool alone) {
  const Settings settings(Boundary::FullyDynamic);
  const mlir_adaptor::Options options = alone ? mlir_adaptor::Options() : settings.ours;
  const auto predict = [&](TypeConverter &converter) {
    BufferTypes types(converter, options);
    for (const mlir::Value value : tensors)
      (void)types.getBufferType(value);
  };
  TypeConverter kept(&context);
  std::vector<std::function<void()>> works;
  works.emplace_back([&] { predict(kept); });
  works.emplace_back([&] {
    TypeConverter converter(&context);
    predict(converter);
  });
  if (!alone)
    works.emplace_back([&] {
      for (const mlir::Value value : tensors)
        (void)settings.mlirType(value);
    });
  const std::vector<double> times = microseconds(works);
  llvm::outs() << llvm::format("\tvalues %zu\tengine %.1f\twith converter %.1f", tensors.size(),
                               times[0], times[1]);
  if (!alone)
    llvm::outs() << llvm::format("\tMLIR %.1f\t%.1fx\t%.1fx", times[2], times[2] / times[0],
                                 times[2] / times[1]);
  llvm::outs() << '\n';
}

} // namespace

int main(int argc, char **argv) {
  llvm::ArrayRef<char *> files(argv + 1, argv + argc);
  const llvm::StringRef flag = !files.empty() && files[0][0] == '-' ? files.consume_front() : "";
  if (files.empty() || (!flag.empty() && flag != "--time" && flag != "--time-alone")) {
    llvm::errs() << kUsage;
    return 2;
  }

  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  Totals totals;
  for (const char *file : files) {
    mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
    context.allowUnregisteredDialects();
    // MLIR's own getBufferType crashes unless this dialect is loaded.
    context.loadDialect<mlir::bufferization::BufferizationDialect>();
    const auto module = mlir::parseSourceFile<mlir::ModuleOp>(file, mlir::ParserConfig(&context));
    if (!module)
      return 1;
    const mlir::ScopedDiagnosticHandler quiet(&context, [](mlir::Diagnostic &) {});
    if (flag.empty()) {
      check(context, tensorsOf(*module), totals);
    } else {
      llvm::outs() << file;
      time(context, tensorsOf(*module), flag == "--time-alone");
    }
    llvm::outs().flush();
  }
  if (flag.empty())
    llvm::outs() << totals.equal << " types equal, " << totals.different << " differ; MLIR has no "
                 << "answer for " << totals.unanswered << " and is no reference for "
                 << totals.skippedFiles << " files\n";
  return totals.different == 0 ? 0 : 1;
}
