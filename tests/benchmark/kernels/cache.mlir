// A decoder keeps a cache of keys. Each step computes a key from its state, stores it in the cache,
// and scores the state against the last 16 keys. Neither the cache nor the key needs a copy.
!cache = tensor<1024x256xi32>
!recent = tensor<16x256xi32>
!vector = tensor<256xi32>
!scores = tensor<16xi32>

func.func private @decode(%cache: !cache, %state: !vector, %at: index) -> (!cache, !vector, i32) {
  %c0 = arith.constant 0 : index
  %c15 = arith.constant 15 : index
  %none = arith.constant 0 : i32
  %slot = arith.addi %at, %c15 : index
  %empty = tensor.empty() : !vector
  %key = linalg.mul ins(%state, %state : !vector, !vector) outs(%empty : !vector) -> !vector
  %stored = tensor.insert_slice %key into %cache[%slot, 0] [1, 256] [1, 1] : !vector into !cache
  %recent = tensor.extract_slice %stored[%at, 0] [16, 256] [1, 1] : !cache to !recent
  %blank = tensor.empty() : !scores
  %zeros = linalg.fill ins(%none : i32) outs(%blank : !scores) -> !scores
  %scores = linalg.matvec ins(%recent, %state : !recent, !vector) outs(%zeros : !scores) -> !scores
  %oldest = tensor.extract_slice %stored[%at, 0] [1, 256] [1, 1] : !cache to !vector
  %fresh = tensor.empty() : !vector
  %next = linalg.add ins(%state, %oldest : !vector, !vector) outs(%fresh : !vector) -> !vector
  %score = tensor.extract %scores[%c0] : !scores
  return %stored, %next, %score : !cache, !vector, i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %steps = arith.constant 30000 : index
  %positions = arith.constant 1009 : index
  %none = arith.constant 0 : i32
  %prompt = tensor.generate {
  ^bb0(%position: index, %i: index):
    %sum = arith.addi %position, %i : index
    %entry = arith.index_cast %sum : index to i32
    tensor.yield %entry : i32
  } : !cache
  %first = tensor.generate {
  ^bb0(%i: index):
    %entry = arith.index_cast %i : index to i32
    tensor.yield %entry : i32
  } : !vector
  %start = func.call @rtclock() : () -> f64
  %full, %last, %total = scf.for %n = %c0 to %steps step %c1
      iter_args(%cache = %prompt, %state = %first, %sum = %none) -> (!cache, !vector, i32) {
    %at = arith.remui %n, %positions : index
    %stored, %next, %score = func.call @decode(%cache, %state, %at)
        : (!cache, !vector, index) -> (!cache, !vector, i32)
    %more = arith.addi %sum, %score : i32
    scf.yield %stored, %next, %more : !cache, !vector, i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
