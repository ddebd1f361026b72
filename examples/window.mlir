// A window of two rows moves down an image. Only its offset changes, so it keeps its strides and
// can be flattened without a copy.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %image = arith.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>
  %top = tensor.extract_slice %image[0, 0] [2, 2] [1, 1] : tensor<4x2xi32> to tensor<2x2xi32>
  %last = scf.for %row = %c1 to %c3 step %c1 iter_args(%window = %top) -> tensor<2x2xi32> {
    %flat = tensor.collapse_shape %window [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
    %corner = tensor.extract %flat[%c3] : tensor<4xi32>
    vector.print %corner : i32
    %next = tensor.extract_slice %image[%row, 0] [2, 2] [1, 1] : tensor<4x2xi32> to tensor<2x2xi32>
    scf.yield %next : tensor<2x2xi32>
  }
  return
}
