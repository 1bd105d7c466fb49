"""Turning values into text."""

from .functions import ascii, bin, hex, oct, repr
from .tstring import TString
from .writer import Writable, Writer
