// A branch picks one of two bands of an image, which is summed row by row. Nothing is copied under
// either join, so this measures what static strides alone are worth.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %steps = arith.constant 20000 : index
  %height = arith.constant 64 : index
  %width = arith.constant 256 : index
  %none = arith.constant 0 : i32
  %image = tensor.generate {
  ^bb0(%y: index, %x: index):
    %product = arith.muli %y, %x : index
    %pixel = arith.index_cast %product : index to i32
    tensor.yield %pixel : i32
  } : tensor<128x256xi32>
  %start = func.call @rtclock() : () -> f64
  %total = scf.for %n = %c0 to %steps step %c1 iter_args(%before = %none) -> i32 {
    %phase = arith.remui %n, %c3 : index
    %upper = arith.cmpi eq, %phase, %c0 : index
    %band = scf.if %upper -> tensor<64x256xi32> {
      %top = tensor.extract_slice %image[0, 0] [64, 256] [1, 1]
          : tensor<128x256xi32> to tensor<64x256xi32>
      scf.yield %top : tensor<64x256xi32>
    } else {
      %bottom = tensor.extract_slice %image[64, 0] [64, 256] [1, 1]
          : tensor<128x256xi32> to tensor<64x256xi32>
      scf.yield %bottom : tensor<64x256xi32>
    }
    %after = scf.for %y = %c0 to %height step %c1 iter_args(%above = %before) -> i32 {
      %row = scf.for %x = %c0 to %width step %c1 iter_args(%sum = %above) -> i32 {
        %pixel = tensor.extract %band[%y, %x] : tensor<64x256xi32>
        %more = arith.addi %sum, %pixel : i32
        scf.yield %more : i32
      }
      scf.yield %row : i32
    }
    scf.yield %after : i32
  }
  %end = func.call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  vector.print %total : i32
  vector.print %seconds : f64
  return
}

func.func private @rtclock() -> f64
