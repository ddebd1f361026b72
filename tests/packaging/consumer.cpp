// The smallest user of the library. It prints the version and one buffer type.
#include <bufinfer/infer.hpp>

#include <cstdio>

namespace {

struct Adaptor {
  using Value = int;
  bufinfer::Context &types;
  bufinfer::Context &context() const { return types; }
  bufinfer::Type typeOf(Value size) const { return types.tensor({size}, types.f32()); }
  static void describe(Value /*size*/, bufinfer::Rule<Value> &rule) { rule.fresh(); }
};

} // namespace

int main() {
  bufinfer::Context context;
  bufinfer::Engine engine(Adaptor{context});
  std::printf("%s %s\n", bufinfer::kVersion, engine.getBufferType(4)->str().c_str());
}
