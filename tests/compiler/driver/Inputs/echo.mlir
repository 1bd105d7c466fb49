// Prints its first argument, and exits with the number of arguments less 2.
!int = !kgen.simd<1, si32>
!ptr = !kgen.pointer
kgen.func @main : (!int, !ptr) -> !int attributes {exported, c_abi} {
^entry(%count: !int, %arguments: !ptr):
  %1 = pop.constant 1 : !int
  %2 = pop.constant 2 : !int
  %first = pop.offset %arguments, %1 {element = !ptr} : (!ptr, !int) -> !ptr
  %text = pop.load %first : (!ptr) -> !ptr
  pop.external_call %text {name = "puts"} : (!ptr) -> ()
  %status = pop.sub %count, %2 : (!int, !int) -> !int
  hlcf.return %status : !int
}
