// A private function flattens and sums a block of rows. All its callers pass contiguous rows; if
// its argument is fully dynamic, the collapse must copy.
func.func private @sum(%rows: tensor<64x256xi32>, %before: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %length = arith.constant 16384 : index
  %flat = tensor.collapse_shape %rows [[0, 1]] : tensor<64x256xi32> into tensor<16384xi32>
  %after = scf.for %i = %c0 to %length step %c1 iter_args(%sum = %before) -> i32 {
    %pixel = tensor.extract %flat[%i] : tensor<16384xi32>
    %more = arith.addi %sum, %pixel : i32
    scf.yield %more : i32
  }
  return %after : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %steps = arith.constant 4000 : index
  %none = arith.constant 0 : i32
  %image = tensor.generate {
  ^bb0(%y: index, %x: index):
    %product = arith.muli %y, %x : index
    %pixel = arith.index_cast %product : index to i32
    tensor.yield %pixel : i32
  } : tensor<128x256xi32>
  %start = func.call @rtclock() : () -> f64
  %total = scf.for %n = %c0 to %steps step %c1 iter_args(%before = %none) -> i32 {
    %row = arith.remui %n, %c64 : index
    %rows = tensor.extract_slice %image[%row, 0] [64, 256] [1, 1]
        : tensor<128x256xi32> to tensor<64x256xi32>
    %after = func.call @sum(%rows, %before) : (tensor<64x256xi32>, i32) -> i32
    scf.yield %after : i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
