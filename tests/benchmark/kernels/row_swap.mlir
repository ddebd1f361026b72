// Pivoting swaps two rows of a 4 MB matrix in each step. One row must be saved; the matrix need not.
!matrix = tensor<1024x1024xi32>
!row = tensor<1024xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c37 = arith.constant 37 : index
  %steps = arith.constant 100000 : index
  %height = arith.constant 1024 : index
  %none = arith.constant 0 : i32
  %base = arith.constant 31 : i32
  %initial = tensor.generate {
  ^bb0(%y: index, %x: index):
    %product = arith.muli %y, %x : index
    %cell = arith.index_cast %product : index to i32
    tensor.yield %cell : i32
  } : !matrix
  %start = func.call @rtclock() : () -> f64
  %final = scf.for %n = %c0 to %steps step %c1 iter_args(%matrix = %initial) -> !matrix {
    %here = arith.remui %n, %height : index
    %far = arith.muli %n, %c37 : index
    %odd = arith.addi %far, %c1 : index
    %pivot = arith.remui %odd, %height : index
    %upper = tensor.extract_slice %matrix[%here, 0] [1, 1024] [1, 1] : !matrix to !row
    %lower = tensor.extract_slice %matrix[%pivot, 0] [1, 1024] [1, 1] : !matrix to !row
    %half = tensor.insert_slice %lower into %matrix[%here, 0] [1, 1024] [1, 1] : !row into !matrix
    %next = tensor.insert_slice %upper into %half[%pivot, 0] [1, 1024] [1, 1] : !row into !matrix
    scf.yield %next : !matrix
  }
  %total = scf.for %i = %c0 to %height step %c1 iter_args(%hash = %none) -> i32 {
    %cell = tensor.extract %final[%i, %i] : !matrix
    %shifted = arith.muli %hash, %base : i32
    %more = arith.addi %shifted, %cell : i32
    scf.yield %more : i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
