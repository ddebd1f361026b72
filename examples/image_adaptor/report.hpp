// Prints what an engine predicts for a program of the image compiler.
#pragma once

#include "adaptor.hpp"

#include <cstdio>

namespace imaging {

template <class Engine> void report(const char *title, const Program &program, Engine &engine) {
  std::printf("%s\n", title);
  for (const Node &node : program.nodes()) {
    const bufinfer::Result<bufinfer::MemRefType> type = engine.getBufferType(&node);
    std::printf("  %-8s %s\n", node.name.c_str(),
                (type ? type->str() : "error: " + type.error().message).c_str());
    for (const bufinfer::Note &note : type.error().notes)
      std::printf("           note: %s\n", note.message.c_str());
  }
}

} // namespace imaging
