// Every rule for which MLIR's getBufferType is a reference.

func.func @allocations(%x: f32, %far: memref<4xf32, strided<[2]>, 3>, %shape: tensor<2xindex>) {
  %empty = tensor.empty() : tensor<4xcomplex<f32>>
  %constant = arith.constant dense<1> : tensor<2x2xi8>
  %elements = tensor.from_elements %x, %x : tensor<2xf32>
  %splat = tensor.splat %x : tensor<4xf32>
  %concat = tensor.concat dim(0) %elements, %splat : (tensor<2xf32>, tensor<4xf32>) -> tensor<6xf32>
  %generated = tensor.generate {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32>
  %wrapped = bufferization.to_tensor %far : memref<4xf32, strided<[2]>, 3> to tensor<4xf32>
  %plain = bufferization.alloc_tensor() : tensor<4xvector<2xf16>>
  %zero = bufferization.alloc_tensor() {memory_space = 0 : i32} : tensor<4xf32>
  %narrow = bufferization.alloc_tensor() {memory_space = 2 : i32} : tensor<4xf32>
  %shared = bufferization.alloc_tensor() {memory_space = #gpu.address_space<workgroup>} : tensor<4xf32>
  %copy = bufferization.alloc_tensor() copy(%wrapped) : tensor<4xf32>
  %padded = tensor.pad %wrapped low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<6xf32>
  %reshaped = tensor.reshape %wrapped(%shape) : (tensor<4xf32>, tensor<2xindex>) -> tensor<2x2xf32>
  %unknown = math.exp %wrapped : tensor<4xf32>
  return
}

func.func @destinations(%x: f32, %i: index, %in: tensor<4xf32>, %v: vector<4xf32>,
                        %at: vector<4xindex>, %mask: vector<4xi1>) {
  %all = bufferization.alloc_tensor() {memory_space = 1} : tensor<16xf32>
  %a = tensor.extract_slice %all[1] [4] [2] : tensor<16xf32> to tensor<4xf32>
  %b = tensor.extract_slice %all[8] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %two:2 = linalg.generic {iterator_types = ["parallel"], indexing_maps =
      [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]}
      ins(%in : tensor<4xf32>) outs(%a, %b : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%p: f32, %q: f32, %r: f32):
    linalg.yield %p, %p : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  %soft = linalg.softmax dimension(0) ins(%in : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  %inserted = tensor.insert %x into %a[%i] : tensor<4xf32>
  %window = tensor.insert_slice %in into %all[0] [4] [1] : tensor<4xf32> into tensor<16xf32>
  %written = vector.transfer_write %v, %a[%i] : vector<4xf32>, tensor<4xf32>
  %masked = vector.mask %mask {
    vector.transfer_write %v, %b[%i] : vector<4xf32>, tensor<4xf32>
  } : vector<4xi1> -> tensor<4xf32>
  %scattered = vector.scatter %b[%i] [%at], %mask, %v
      : tensor<4xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> -> tensor<4xf32>
  %placed = bufferization.materialize_in_destination %in in %a
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

func.func @views(%i: index, %row: tensor<1x8xf32>, %column: tensor<8x1xf32>, %any: tensor<*xf32>,
                 %mapped: memref<4x4xf32, affine_map<(i, j) -> (i + j * 4 + 2)>>) {
  %all = tensor.empty() : tensor<8x8xf32>
  %band = tensor.extract_slice %all[2, 0] [4, 8] [1, 1] : tensor<8x8xf32> to tensor<4x8xf32>
  %tile = tensor.extract_slice %all[%i, 2] [4, 4] [1, 1] : tensor<8x8xf32> to tensor<4x4xf32>
  %first = tensor.extract_slice %all[0, 0] [1, 8] [1, 1] : tensor<8x8xf32> to tensor<8xf32>
  %one = tensor.extract_slice %first[0] [1] [1] : tensor<8xf32> to tensor<1xf32>
  %view = tensor.collapse_shape %band [[0, 1]] : tensor<4x8xf32> into tensor<32xf32>
  %copy = tensor.collapse_shape %tile [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  %split = tensor.expand_shape %tile [[0], [1, 2]] output_shape [4, 2, 2]
      : tensor<4x4xf32> into tensor<4x2x2xf32>

  // The stride of a leading dimension of size 1 does not matter, even if it is dynamic.
  %flatRow = tensor.collapse_shape %row [[0, 1]] : tensor<1x8xf32> into tensor<8xf32>
  %flatColumn = tensor.collapse_shape %column [[0, 1]] : tensor<8x1xf32> into tensor<8xf32>

  // To a reshape, `strided<[1]>` is the identity.
  %grid = tensor.expand_shape %first [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %scalar = tensor.collapse_shape %one [] : tensor<1xf32> into tensor<f32>

  %loose = tensor.cast %tile : tensor<4x4xf32> to tensor<?x?xf32>
  %unranked = tensor.cast %tile : tensor<4x4xf32> to tensor<*xf32>
  %ranked = tensor.cast %any : tensor<*xf32> to tensor<4xf32>
  %host = bufferization.to_tensor %mapped
      : memref<4x4xf32, affine_map<(i, j) -> (i + j * 4 + 2)>> to tensor<4x4xf32>
  %corner = tensor.extract_slice %host[1, 1] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>
  return
}

func.func @branches(%c: i1, %i: index, %w: !shape.witness, %arg: tensor<4xf32>) {
  %all = tensor.empty() : tensor<16xf32>
  %a = tensor.extract_slice %all[4] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %b = tensor.extract_slice %all[8] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %same = arith.select %c, %a, %a : tensor<4xf32>
  %either = arith.select %c, %a, %b : tensor<4xf32>
  %if:2 = scf.if %c -> (tensor<4xf32>, tensor<4xf32>) {
    scf.yield %a, %a : tensor<4xf32>, tensor<4xf32>
  } else {
    scf.yield %b, %a : tensor<4xf32>, tensor<4xf32>
  }
  %switch:2 = scf.index_switch %i -> tensor<4xf32>, tensor<4xf32>
  case 1 {
    scf.yield %b, %a : tensor<4xf32>, tensor<4xf32>
  }
  default {
    scf.yield %b, %b : tensor<4xf32>, tensor<4xf32>
  }
  %region = scf.execute_region -> tensor<4xf32> {
    scf.yield %a : tensor<4xf32>
  }
  %assumed = shape.assuming %w -> tensor<4xf32> {
    shape.assuming_yield %b : tensor<4xf32>
  }
  cf.cond_br %c, ^join(%a, %a : tensor<4xf32>, tensor<4xf32>), ^join(%a, %b : tensor<4xf32>, tensor<4xf32>)
^join(%kept: tensor<4xf32>, %widened: tensor<4xf32>):
  return
}

func.func @loops(%c: i1, %n: index, %x: f32) {
  %all = tensor.empty() : tensor<16xf32>
  %a = tensor.extract_slice %all[4] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %b = tensor.extract_slice %all[8] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %for:3 = scf.for %i = %n to %n step %n iter_args(%p = %a, %q = %a, %r = %b)
      -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
    %next = tensor.insert %x into %p[%i] : tensor<4xf32>
    scf.yield %next, %r, %q : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
  %while:3 = scf.while (%p = %a) : (tensor<4xf32>) -> (index, tensor<16xf32>, tensor<4xf32>) {
    scf.condition(%c) %n, %all, %p : index, tensor<16xf32>, tensor<4xf32>
  } do {
  ^bb0(%k: index, %whole: tensor<16xf32>, %q: tensor<4xf32>):
    scf.yield %q : tensor<4xf32>
  }
  %forall:2 = scf.forall (%i) in (%n) shared_outs(%p = %a, %q = %b) -> (tensor<4xf32>, tensor<4xf32>) {
    %part = tensor.extract_slice %p[%i] [1] [1] : tensor<4xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %q[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return
}

func.func private @external(tensor<4xf32>) -> tensor<4xf32>

func.func @boundaries(
    %free: tensor<4xf32>,
    %strided: tensor<4xf32> {bufferization.buffer_layout = strided<[3], offset: 1>},
    %mapped: tensor<4xf32> {bufferization.buffer_layout = affine_map<(i) -> (i * 2)>},
    %plain: tensor<4xf32> {bufferization.buffer_layout = affine_map<(i)[s] -> (i)>}) {
  %half = tensor.extract_slice %mapped[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %result = call @external(%strided) : (tensor<4xf32>) -> tensor<4xf32>
  return
}
