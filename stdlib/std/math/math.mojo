"""Another import path for names that are declared elsewhere."""

from .basic import *
from .elementary import *
from .floats import *
from .traits import *
