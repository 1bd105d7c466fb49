"""Iteration."""

from .adapters import all, any, enumerate, map, reversed, zip
from .lookahead import chain, peekable
from .protocol import Iterable, IterableOwned, Iterator, Reversible, StopIteration, iter, next
from .sources import empty, once
