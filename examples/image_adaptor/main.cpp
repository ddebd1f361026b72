// A compiler with an IR of its own asks for buffer types, edits its IR, and asks again.
#include "report.hpp"

int main() {
  // The loop starts on the top band of a frame, and may move on to the bottom one.
  imaging::Program program;
  imaging::Node *frame = program.canvas("frame", {{480, 640}, &imaging::kRgb});
  imaging::Node *top = program.crop("top", frame, {0, 0}, {16, 640});
  imaging::Node *bottom = program.crop("bottom", frame, {464, 0}, {16, 640});
  imaging::Node *band = program.loop("band", top);
  imaging::Node *blurred = program.blur("blurred", band);
  imaging::Program::repeat(band, program.choose("next", blurred, bottom));
  program.flatten("row", band);
  program.transpose("columns", band);

  bufinfer::Context context;
  bufinfer::Engine engine(imaging::Adaptor{context});
  imaging::report("The loop moves between two bands:", program, engine);

  imaging::Program::repeat(band, blurred);
  engine.invalidate();
  imaging::report("After an edit, it stays on the first:", program, engine);
}
