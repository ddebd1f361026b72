// What the library promises for any text at all, checked along the whole pipeline.
#pragma once

#include <bufinfer/bufinfer.hpp>

namespace fuzz {

class Promises {
public:
  /// The first promise that `text` breaks; empty if it breaks none. The bits of `choices` pick the
  /// options.
  std::string brokenBy(std::string_view text, std::uint64_t choices) {
    broken.clear();
    const auto module = bufinfer::parse(std::string(text), registry);
    if (!succeeded(module))
      return broken;
    readsBack(*module, "the module");
    const bufinfer::Options options = optionsFor(choices);
    predict(*module, options);
    if (const auto analysis = bufinfer::analyze(*module, options); succeeded(analysis))
      (void)(reportText(*analysis) + reportJson(*analysis));
    if (const auto result = bufinfer::bufferize(*module, options); succeeded(result)) {
      if (const bufinfer::Status valid = verify(result->module); !valid)
        fail("the bufferized module is invalid: " + valid.error().message);
      readsBack(result->module, "the bufferized module");
    }
    return broken;
  }

private:
  static bufinfer::Options optionsFor(std::uint64_t choices) {
    const auto oneOf = [&](unsigned count) {
      return std::exchange(choices, choices / count) % count;
    };
    bufinfer::Options options;
    options.boundary = static_cast<bufinfer::BoundaryLayout>(oneOf(3));
    if (oneOf(2) == 1)
      options.join = bufinfer::PromoteToDynamic();
    if (oneOf(2) == 1)
      options.unknownType = bufinfer::identityLayout;
    if (const auto space = oneOf(8); space > 5)
      options.defaultSpace = space == 6 ? bufinfer::noDefaultSpace : bufinfer::encodingAsSpace;
    options.allowUnknownOps = oneOf(4) != 1;
    options.bufferizeFunctionBoundaries = oneOf(4) != 1;
    options.requireEquivalentYields = oneOf(8) == 1;
    options.copyBeforeWrite = oneOf(8) == 1;
    const auto frees = oneOf(4);
    options.deallocate = frees > 1;
    options.arena = frees == 3;
    return options;
  }

  void fail(const std::string &promise) {
    if (broken.empty())
      broken = promise;
  }

  template <class T> bool succeeded(const bufinfer::Result<T> &result) {
    if (!result && result.error().location.line == 0)
      fail("an error has no location: " + result.error().str());
    return static_cast<bool>(result);
  }

  void readsBack(const bufinfer::Module &module, const std::string &what) {
    const std::string text = print(module);
    const auto again = bufinfer::parse(text, registry);
    if (!again)
      fail(what + " does not parse as printed: " + again.error().str());
    else if (print(*again) != text)
      fail(what + " prints differently the second time");
  }

  void predict(const bufinfer::Module &module, const bufinfer::Options &options) {
    bufinfer::ModuleEngine<> engine(module, options);
    bufinfer::Explainer explainer(engine);
    for (const bufinfer::Value value : tensorValues(module)) {
      succeeded(engine.getBufferType(value));
      if (explainer.explain(value).str().empty())
        fail("a value has no explanation");
    }
  }

  bufinfer::Registry registry = bufinfer::standardOps();
  std::string broken;
};

} // namespace fuzz
