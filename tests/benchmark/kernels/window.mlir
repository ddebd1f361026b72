// A loop carries a window that moves along a signal, and sums it in each iteration. The loop only
// reads the window, so it can carry a view whose stride is 1, with no copy.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 60000 : index
  %length = arith.constant 4096 : index
  %none = arith.constant 0 : i32
  %signal = tensor.generate {
  ^bb0(%i: index):
    %sample = arith.index_cast %i : index to i32
    tensor.yield %sample : i32
  } : tensor<65536xi32>
  %first = tensor.extract_slice %signal[0] [4096] [1] : tensor<65536xi32> to tensor<4096xi32>
  %start = func.call @rtclock() : () -> f64
  %last, %total = scf.for %at = %c1 to %steps step %c1 iter_args(%window = %first, %before = %none)
      -> (tensor<4096xi32>, i32) {
    %after = scf.for %i = %c0 to %length step %c1 iter_args(%sum = %before) -> i32 {
      %sample = tensor.extract %window[%i] : tensor<4096xi32>
      %more = arith.addi %sum, %sample : i32
      scf.yield %more : i32
    }
    %next = tensor.extract_slice %signal[%at] [4096] [1] : tensor<65536xi32> to tensor<4096xi32>
    scf.yield %next, %after : tensor<4096xi32>, i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
