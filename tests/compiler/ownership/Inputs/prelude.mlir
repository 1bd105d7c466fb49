// Types for the tests of this folder. A test's functions follow, inside the module opened here.
#O = #kgen.expr<struct "Origin"[1](true)>
#S = #kgen.expr<struct "S">
#Pair = #kgen.expr<struct "Pair">
#a = #kgen.expr<ref "1'a" : #O>
#b = #kgen.expr<ref "2'b" : #O>
#p = #kgen.expr<ref "3'p" : #O>
#f = #kgen.expr<function "f">
#no = #kgen.expr<list>
#zero = #kgen.expr<0 : index>
#T = #kgen.expr<ref "T" : traits>
!bool = !kgen.param<bool>
!index = !kgen.param<index>
!a = !kgen.param<pointer(#S, #a, #zero)>
!b = !kgen.param<pointer(#S, #b, #zero)>
!error = !kgen.param<pointer(index, ref "4'e" : #O, #zero)>
!p = !kgen.param<pointer(#Pair, #p, #zero)>
!left = !kgen.param<pointer(#S, origin_field "left"(#p) : #O, #zero)>
!right = !kgen.param<pointer(#S, origin_field "right"(#p) : #O, #zero)>
!inside_a = !kgen.param<pointer(index, origin_interior "element"(#a) : #O, #zero)>
!view_of_a = !kgen.param<pointer(struct "View"(#a), #b, #zero)>
!anything = !kgen.param<pointer(index, origin[2] : #O, #zero)>
!ticket = !kgen.param<pointer(struct "Ticket", #a, #zero)>
!generic = !kgen.param<pointer(#T, #a, #zero)>
module attributes {kgen.structs = {
  S = {fields = [{n = #kgen.expr<index>}]},
  Pair = {fields = [{left = #S}, {right = #S}]},
  Ticket = {linear = "hand it in"}
}} {
