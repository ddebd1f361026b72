// Joins of your own: one for a back end with few kinds of kernels, and one that never settles.
#include "image_adaptor/report.hpp"

using bufinfer::Context;
using bufinfer::Layout;
using bufinfer::MemRefType;

namespace {

/// Keeps only what a vectorizer asks: whether the elements of a row are adjacent.
struct KeepDenseRows {
  MemRefType operator()(Context &context, MemRefType a, MemRefType b) const {
    bufinfer::Dims strides(a.rank(), bufinfer::kDynamic);
    if (!strides.empty() && a.strides().back() == 1 && b.strides().back() == 1)
      strides[a.rank() - 1] = 1;
    return context.memrefLike(a, Layout::strided(strides, bufinfer::kDynamic), a.space());
  }
};

/// A mistake: each call gives a new type, so a loop has no fixpoint.
struct NextOffset {
  MemRefType operator()(Context &context, MemRefType a, MemRefType b) const {
    const std::int64_t offset = std::max(a.offset(), b.offset()) + 1;
    return context.memrefLike(a, Layout::strided(a.strides(), offset), a.space());
  }
};

template <class Join> void report(const char *title, const imaging::Program &program) {
  Context context;
  bufinfer::Engine<imaging::Adaptor, Join> engine(imaging::Adaptor{context});
  imaging::report(title, program, engine);
}

} // namespace

int main() {
  imaging::Program program;
  imaging::Node *frame = program.canvas("frame", {{64, 64}});
  imaging::Node *left = program.crop("left", frame, {0, 0}, {8, 8});
  imaging::Node *right = program.crop("right", frame, {0, 56}, {8, 8});
  imaging::Node *tile = program.loop("tile", left);
  imaging::Program::repeat(tile, program.choose("next", tile, right));

  report<bufinfer::KeepCommonStrides>("The default join:", program);
  report<bufinfer::PromoteToDynamic>("MLIR's join:", program);
  report<KeepDenseRows>("A join that keeps dense rows:", program);
  report<NextOffset>("A join that never settles:", program);
}
