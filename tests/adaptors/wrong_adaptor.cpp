// An adaptor that lacks the member named by a macro `NO_...`, given to an engine or to the check.
#include <bufinfer/infer.hpp>

namespace {

struct Handle {
  int number = 0;
  bool operator==(const Handle &) const = default;
};

struct Adaptor {
  bufinfer::Context &types;
#ifndef NO_Value
  using Value = Handle;
#endif
#ifndef NO_context
  bufinfer::Context &context() const { return types; }
#endif
#ifndef NO_typeOf
  bufinfer::Type typeOf(Handle value) const { return types.tensor({value.number}, types.f32()); }
#endif
#ifndef NO_describe
  static void describe(Handle /*value*/, bufinfer::Rule<Handle> &rule) { rule.fresh(); }
#endif
#ifndef NO_index
  static std::size_t index(Handle value) { return static_cast<std::size_t>(value.number); }
#endif
};

} // namespace

#ifdef STATIC_ASSERT
static_assert(bufinfer::checkAdaptor<Adaptor>());
#else
int main() {
  bufinfer::Context context;
  bufinfer::Engine engine(Adaptor{context});
  engine.invalidate();
  return engine.getBufferType(Handle{4}) ? 0 : 1;
}
#endif
