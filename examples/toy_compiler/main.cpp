// A compiler with an IR of its own asks for buffer types, edits its IR, and asks again.
#include "report.hpp"

int main() {
  // The loop starts on the top band of a frame, and may move on to the bottom one.
  toy::Program program;
  toy::Node *frame = program.canvas("frame", {{480, 640}, &toy::kRgb});
  toy::Node *top = program.crop("top", frame, {0, 0}, {16, 640});
  toy::Node *bottom = program.crop("bottom", frame, {464, 0}, {16, 640});
  toy::Node *band = program.loop("band", top);
  toy::Node *blurred = program.blur("blurred", band);
  toy::Program::repeat(band, program.choose("next", blurred, bottom));
  program.flatten("row", band);
  program.transpose("columns", band);

  bufinfer::Context context;
  bufinfer::Engine engine(toy::Adaptor{context});
  toy::report("The loop moves between two bands:", program, engine);

  toy::Program::repeat(band, blurred);
  engine.invalidate();
  toy::report("After an edit, it stays on the first:", program, engine);
}
