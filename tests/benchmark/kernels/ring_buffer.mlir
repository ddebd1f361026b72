// An echo: each step adds the newest frame of a ring to the oldest, and puts the sum in the oldest
// one's slot. The sum starts from an empty tensor, as a front end writes it.
!ring = tensor<64x2048xi32>
!frame = tensor<2048xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 60000 : index
  %slots = arith.constant 64 : index
  %none = arith.constant 0 : i32
  %initial = tensor.generate {
  ^bb0(%slot: index, %i: index):
    %sum = arith.addi %slot, %i : index
    %sample = arith.index_cast %sum : index to i32
    tensor.yield %sample : i32
  } : !ring
  %start = func.call @rtclock() : () -> f64
  %final = scf.for %n = %c0 to %steps step %c1 iter_args(%ring = %initial) -> !ring {
    %after = arith.addi %n, %c1 : index
    %head = arith.remui %n, %slots : index
    %tail = arith.remui %after, %slots : index
    %newest = tensor.extract_slice %ring[%head, 0] [1, 2048] [1, 1] : !ring to !frame
    %oldest = tensor.extract_slice %ring[%tail, 0] [1, 2048] [1, 1] : !ring to !frame
    %empty = tensor.empty() : !frame
    %echo = linalg.add ins(%newest, %oldest : !frame, !frame) outs(%empty : !frame) -> !frame
    %next = tensor.insert_slice %echo into %ring[%tail, 0] [1, 2048] [1, 1] : !frame into !ring
    scf.yield %next : !ring
  }
  %total = scf.for %i = %c0 to %slots step %c1 iter_args(%sum = %none) -> i32 {
    %sample = tensor.extract %final[%i, %i] : !ring
    %more = arith.addi %sum, %sample : i32
    scf.yield %more : i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
