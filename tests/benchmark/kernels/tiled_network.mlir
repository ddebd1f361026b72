// Two dense layers with a bias and a rectifier, tiled by 8 rows. Each tile starts from empty tensors
// and is inserted into the output, where it could have been computed.
!batch = tensor<128x32xi32>
!tile = tensor<8x32xi32>
!weights = tensor<32x32xi32>

func.func private @layer(%input: !batch, %weights: !weights, %bias: !tile) -> !batch {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %rows = arith.constant 128 : index
  %none = arith.constant 0 : i32
  %empty = tensor.empty() : !batch
  %output = scf.for %row = %c0 to %rows step %c8 iter_args(%before = %empty) -> !batch {
    %in = tensor.extract_slice %input[%row, 0] [8, 32] [1, 1] : !batch to !tile
    %e0 = tensor.empty() : !tile
    %zeros = linalg.fill ins(%none : i32) outs(%e0 : !tile) -> !tile
    %product = linalg.matmul ins(%in, %weights : !tile, !weights) outs(%zeros : !tile) -> !tile
    %e1 = tensor.empty() : !tile
    %biased = linalg.add ins(%product, %bias : !tile, !tile) outs(%e1 : !tile) -> !tile
    %e2 = tensor.empty() : !tile
    %active = linalg.map ins(%biased : !tile) outs(%e2 : !tile) (%x: i32, %old: i32) {
      %positive = arith.maxsi %x, %none : i32
      linalg.yield %positive : i32
    }
    %after = tensor.insert_slice %active into %before[%row, 0] [8, 32] [1, 1] : !tile into !batch
    scf.yield %after : !batch
  }
  return %output : !batch
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 400 : index
  %width = arith.constant 32 : index
  %none = arith.constant 0 : i32
  %samples = tensor.generate {
  ^bb0(%y: index, %x: index):
    %product = arith.muli %y, %x : index
    %sample = arith.index_cast %product : index to i32
    tensor.yield %sample : i32
  } : !batch
  %weights = tensor.generate {
  ^bb0(%y: index, %x: index):
    %difference = arith.subi %y, %x : index
    %weight = arith.index_cast %difference : index to i32
    tensor.yield %weight : i32
  } : !weights
  %start = func.call @rtclock() : () -> f64
  %total = scf.for %n = %c0 to %steps step %c1 iter_args(%sum = %none) -> i32 {
    %level = arith.index_cast %n : index to i32
    %bias = tensor.splat %level : !tile
    %hidden = func.call @layer(%samples, %weights, %bias) : (!batch, !weights, !tile) -> !batch
    %output = func.call @layer(%hidden, %weights, %bias) : (!batch, !weights, !tile) -> !batch
    %i = arith.remui %n, %width : index
    %logit = tensor.extract %output[%i, %i] : !batch
    %more = arith.addi %sum, %logit : i32
    scf.yield %more : i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
