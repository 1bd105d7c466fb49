// RUN: fervor-opt %s --elaborate | FileCheck %s

#no = #kgen.expr<list>
#zero = #kgen.expr<0 : index>
#File = #kgen.expr<struct "File">
!File = !kgen.param<pointer(#File, _, #zero)>
!Log = !kgen.param<pointer(struct "Log", _, #zero)>
!Files = !kgen.param<pointer(array(100 : index, #File), _, #zero)>
!Many = !kgen.param<pointer(tuple(list(#File, #File, #File, #File, #File)), _, #zero)>
module attributes {kgen.structs = {
  File = {fields = [{handle = #kgen.expr<index>}], destroy = #kgen.expr<function "close">},
  Log = {fields = [{lines = #kgen.expr<index>}, {file = #File}]}
}} {

// CHECK-LABEL: kgen.func @trivial
// CHECK-NEXT: ^bb0
// CHECK-NEXT: pop.load
// CHECK-NEXT: pop.store
// CHECK-NEXT: pop.constant 800
// CHECK-NEXT: pop.memcpy
// CHECK-NEXT: hlcf.return
kgen.generator @trivial : (!Log, !Files) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 3, 3>} {
^entry(%log: !Log, %files: !Files):
  kgen.move %log, %log : !Log, !Log
  kgen.move %files, %files : !Files, !Files
  hlcf.return
}

// CHECK-LABEL: kgen.func @destructors
// CHECK: %[[FILE:.*]] = kgen.struct.address %arg0[1
// CHECK-NEXT: kgen.call @close(%[[FILE]])
// CHECK: hlcf.for
// CHECK: %[[ELEMENT:.*]] = pop.offset %arg1
// CHECK-NEXT: kgen.call @close(%[[ELEMENT]])
// CHECK: kgen.call @[[OUTLINED:elements.destroy[.0-9a-f]+]](%arg2)
// CHECK: kgen.func @close
// CHECK-NOT: kgen.call
// CHECK: kgen.func @[[OUTLINED]]
// CHECK-COUNT-5: kgen.call @close
kgen.generator @destructors : (!Log, !Files, !Many) -> () attributes {export, parameters = #no, inline_level = #zero, passing = array<i8: 4, 4, 4>} {
^entry(%log: !Log, %files: !Files, %many: !Many):
  kgen.destroy %log : !Log
  kgen.destroy %files : !Files
  kgen.destroy %many : !Many
  hlcf.return
}

kgen.generator @close : (!File) -> () attributes {parameters = #no, inline_level = #zero, passing = array<i8: 5>} {
^entry(%file: !File):
  kgen.destroy %file {fieldwise} : !File
  hlcf.return
}
}
