// Each stage that is MLIR reads back as it was written.
// DEFINE: %{stage} = rmo
// DEFINE: %{round-trip} = fervor compile --verify-ir --emit %{stage} %s | grep . > %t.first \
// DEFINE:   && fervor-opt %t.first | grep . | diff %t.first -
// RUN: %{round-trip}
// REDEFINE: %{stage} = mo
// RUN: %{round-trip}
// REDEFINE: %{stage} = map
// RUN: %{round-trip}
// REDEFINE: %{stage} = mogg
// RUN: %{round-trip}
// REDEFINE: %{stage} = plan
// RUN: %{round-trip}

// The Mojo is valid for each level of CPU, and holds no name from the graph.
// RUN: fervor compile --emit mojo %s | FileCheck %s --check-prefix=MOJO --implicit-check-not=secret
// MOJO: def code_0(launch: Launch) abi("C"):
// RUN: env FERVOR_CACHE_DIR=%t.cache fervor compile --verify-ir %s -o %t.plan
// RUN: %if x86_64 %{ env FERVOR_CACHE_DIR=%t.cache fervor compile --verify-ir --target-cpu x86-64-v2 %s -o %t.plan %}
// RUN: %if x86_64 %{ env FERVOR_CACHE_DIR=%t.cache fervor compile --verify-ir --target-cpu x86-64-v4 %s -o %t.plan %}

// RUN: not fervor compile %s 2>&1 | FileCheck %s --check-prefix=OUTPUT
// OUTPUT: error: say with '-o' where to write the plan
// RUN: cp %s %t.mlir && not fervor compile %t.mlir -o %t.mlir 2>&1 | FileCheck %s --check-prefix=SAME
// SAME: error: the output '{{.*}}' would overwrite the input
// RUN: not fervor compile --emit llvm %s 2>&1 | FileCheck %s --check-prefix=STAGE
// STAGE: error: '--emit llvm': expected one of rmo, mo, map, mogg, mojo, plan
// RUN: not fervor compile %t.missing -o %t.plan 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: cannot read '{{.*}}.missing'
// RUN: echo | not fervor compile - -o %t.plan 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: '-' must hold one 'rmo.graph'
rmo.graph {
  %x = rmo.input <[s0, 37], bf16>
  %w = rmo.input <[37, 37], f32>
  %i = rmo.input <[s0, 5], si32>
  %0 = rmo.matmul %x, %w loc("secret.py":1:1)
  %1 = rmo.apply tanh(%0) loc("secret")
  %2 = rmo.gather %1, %i along 1 batch 1
  %3 = rmo.scatter %1, %i, %2 along 1 batch 1 with add
  %4 = rmo.cumulate max(%3) along 0
  %5 = rmo.update %4, %2 from [0, 30] by [1, -3]
  %6 = rmo.transpose %5 [1, 0]
  %7 = rmo.reduce add(%5) over [0, 1]
  %8 = rmo.apply less(%6, %7)
  rmo.output %8, %7
}
