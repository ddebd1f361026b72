// A user of `bufinfer::compiled`. It prints the version and one buffer type.
#include <bufinfer/bufinfer.hpp>

#include <cstdio>

static_assert(!BUFINFER_DEFINITIONS);

int main() {
  const auto module = bufinfer::parse("%e = tensor.empty() : tensor<4xf32>");
  const auto type = bufinfer::analyze(*module)->getBufferType(findValue(*module, "%e"));
  std::printf("%s %s\n", bufinfer::kVersion, type->str().c_str());
}
