// A stencil reads one buffer and writes another, and the loop swaps the two. The swap needs no copy.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 20001 : index
  %none = arith.constant 0 : i32
  %initial = tensor.generate {
  ^bb0(%i: index):
    %cell = arith.index_cast %i : index to i32
    tensor.yield %cell : i32
  } : tensor<4096xi32>
  %spare = tensor.splat %none : tensor<4096xi32>
  %start = func.call @rtclock() : () -> f64
  %final, %stale = scf.for %n = %c0 to %steps step %c1 iter_args(%front = %initial, %back = %spare)
      -> (tensor<4096xi32>, tensor<4096xi32>) {
    %left = tensor.extract_slice %front[0] [4094] [1] : tensor<4096xi32> to tensor<4094xi32>
    %right = tensor.extract_slice %front[2] [4094] [1] : tensor<4096xi32> to tensor<4094xi32>
    %inner = tensor.extract_slice %back[1] [4094] [1] : tensor<4096xi32> to tensor<4094xi32>
    %sums = linalg.add ins(%left, %right : tensor<4094xi32>, tensor<4094xi32>)
        outs(%inner : tensor<4094xi32>) -> tensor<4094xi32>
    %next = tensor.insert_slice %sums into %back[1] [4094] [1] : tensor<4094xi32> into tensor<4096xi32>
    scf.yield %next, %front : tensor<4096xi32>, tensor<4096xi32>
  }
  %length = arith.constant 4096 : index
  %total = scf.for %i = %c0 to %length step %c1 iter_args(%sum = %none) -> i32 {
    %cell = tensor.extract %final[%i] : tensor<4096xi32>
    %more = arith.addi %sum, %cell : i32
    scf.yield %more : i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
