// Ops that older versions of MLIR had. The reader refuses each with the name of its successor.
#pragma once

#include "bufinfer/ir/registry.hpp"

#include <array>

namespace bufinfer::detail {

constexpr OpDefinition removed(std::string_view name, std::string_view successor) {
  return {.name = name, .renamedTo = successor};
}

inline constexpr std::array kRemovedOps{
    removed("arith.maxf", "arith.maximumf"),
    removed("arith.minf", "arith.minimumf"),
    removed("bufferization.to_memref", "bufferization.to_buffer"),
    removed("linalg.batch_matmul_transpose_a", "linalg.batch_matmul with indexing_maps"),
    removed("linalg.batch_matmul_transpose_b", "linalg.batch_matmul with indexing_maps"),
    removed("linalg.collapse_shape", "memref.collapse_shape"),
    removed("linalg.elemwise_binary", "linalg.elementwise"),
    removed("linalg.elemwise_unary", "linalg.elementwise"),
    removed("linalg.expand_shape", "memref.expand_shape"),
    removed("linalg.indexed_generic", "linalg.generic with linalg.index"),
    removed("linalg.init_tensor", "tensor.empty"),
    removed("linalg.matmul_transpose_a", "linalg.matmul with indexing_maps"),
    removed("linalg.matmul_transpose_b", "linalg.matmul with indexing_maps"),
    removed("linalg.matmul_unsigned", "linalg.matmul with an unsigned cast"),
    removed("linalg.pad_tensor", "tensor.pad"),
    removed("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
    removed("linalg.tensor_expand_shape", "tensor.expand_shape"),
    removed("memref.buffer_cast", "bufferization.to_buffer"),
    removed("memref.clone", "bufferization.clone"),
    removed("memref.tensor_load", "bufferization.to_tensor"),
    removed("memref.tensor_store", "bufferization.materialize_in_destination"),
    removed("scf.foreach_thread", "scf.forall"),
    removed("scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"),
    removed("tensor.pack", "linalg.pack"),
    removed("tensor.unpack", "linalg.unpack"),
    removed("vector.extractelement", "vector.extract"),
    removed("vector.flat_transpose", "llvm.intr.matrix.transpose"),
    removed("vector.insertelement", "vector.insert"),
    removed("vector.matrix_multiply", "llvm.intr.matrix.multiply"),
    removed("vector.splat", "vector.broadcast"),
    removed("vector.warp_execute_on_lane_0", "gpu.warp_execute_on_lane_0"),
};

} // namespace bufinfer::detail
