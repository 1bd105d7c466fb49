// REQUIRES: x86_64
// RUN: %fervor build --emit asm --target-cpu x86-64-v4 %s | FileCheck %s --check-prefix=V4
// RUN: %fervor build --emit asm --target-cpu x86-64-v3 %s | FileCheck %s --check-prefix=V3
// RUN: %fervor build --emit asm --target-cpu x86-64-v4 --fp-mode contract=off %s \
// RUN:   | FileCheck %s --check-prefix=OFF

// V4:         vfmadd{{.*}}ps {{.*}}%zmm
// V3-COUNT-2: vfmadd{{.*}}ps {{.*}}%ymm
// OFF:        vmulps
// OFF-NEXT:   vaddps
!v = !kgen.simd<16, f32>
kgen.func @multiply_add : (!v, !v, !v) -> !v attributes {exported} {
^entry(%a: !v, %b: !v, %c: !v):
  %product = pop.mul %a, %b : (!v, !v) -> !v
  %sum = pop.add %product, %c : (!v, !v) -> !v
  hlcf.return %sum : !v
}
