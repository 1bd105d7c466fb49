"""Another import path for names that are declared elsewhere."""

from .alloc import stack_allocation
from .blocks import *
from .ranges import *
from .values import forget_deinit
