// A tensor's encoding decides its memory space and, for an image from outside, its layout.
#include "image_adaptor/report.hpp"

using bufinfer::Attribute;
using bufinfer::Context;
using bufinfer::Layout;
using bufinfer::TensorType;

namespace {

/// A "pitched" image pads each row to a multiple of 256 pixels; a "fortran" one is column-major.
bufinfer::MemRefType importedType(Context &context, TensorType tensor, Attribute space) {
  const std::string_view format = tensor.encoding().text();
  const bufinfer::Ints sizes = tensor.shape();
  if (format == "pitched")
    return context.memrefLike(tensor, Layout::strided({(sizes[1] + 255) / 256 * 256, 1}), space);
  if (format == "fortran")
    return context.memrefLike(tensor, Layout::strided({1, sizes[0]}), space);
  return bufinfer::fullyDynamicLayout(context, tensor, space);
}

} // namespace

int main() {
  imaging::Program program;
  imaging::Node *camera = program.import("camera", {{480, 640}, &imaging::kGray, "pitched"});
  imaging::Node *matrix = program.import("matrix", {{32, 16}, &imaging::kGray, "fortran"});
  program.import("other", {{32, 16}});
  imaging::Node *scratch = program.canvas("scratch", {{16, 32}, &imaging::kGray, "pitched"});
  imaging::Node *window = program.crop("window", camera, {2, 8}, {16, 32});
  imaging::Node *rows = program.transpose("rows", matrix);
  program.choose("either", window, scratch);
  program.choose("mixed", window, rows);

  Context context;
  const auto spaceOf = [&](TensorType tensor) {
    return tensor.encoding().text() == "pitched" ? context.opaqueAttr("#toy.device") : Attribute();
  };
  bufinfer::Engine engine(imaging::Adaptor{context},
                          {.defaultSpace = spaceOf, .unknownType = importedType});
  imaging::report("Pitched images live on the device:", program, engine);
}
