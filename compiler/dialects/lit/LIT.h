// The `lit` dialect. LIT.td defines and documents it.
#pragma once

#include "compiler/dialects/hlcf/HLCF.h"
#include "compiler/dialects/pop/POP.h"

#include "compiler/dialects/lit/LITDialect.h.inc"

#define GET_OP_CLASSES
#include "compiler/dialects/lit/LITOps.h.inc"
