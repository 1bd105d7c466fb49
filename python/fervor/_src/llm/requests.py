"""A request as its caller sees it."""

from __future__ import annotations

import queue
from collections.abc import Callable, Iterator
from typing import NamedTuple


class Piece(NamedTuple):
    text: str
    """It never splits a character, nor shows a stop string. It may be empty."""
    tokens: int
    """How many have been made so far."""
    finish_reason: str | None
    """In the last piece, "stop" or "length"."""


class QueueFull(RuntimeError):
    """The engine has as many requests waiting as it allows."""


Deliver = Callable[[Piece | Exception], None]


class Request:
    """Iterating waits for each piece, or raises the engine's error."""

    def __init__(self, prompt_tokens: int, deliver: Deliver | None) -> None:
        self.prompt_tokens = prompt_tokens
        self.token_ids: list[int] = []
        """The new tokens, with the one that ended the text."""
        self.cancelled = False
        self._pieces: queue.SimpleQueue[Piece | Exception | None] = queue.SimpleQueue()
        self._is_iterable = deliver is None
        self._deliver: Deliver = self._pieces.put if deliver is None else deliver

    def cancel(self) -> None:
        """Ends the iteration, and frees the request's slot at the engine's next step."""
        self.cancelled = True
        self._pieces.put(None)

    def __iter__(self) -> Iterator[Piece]:
        if not self._is_iterable:
            raise TypeError("a request with `deliver` cannot be iterated")
        while (piece := self._pieces.get()) is not None:
            if isinstance(piece, Exception) or piece.finish_reason:
                self._pieces.put(None)
            if isinstance(piece, Exception):
                raise piece
            yield piece
        self._pieces.put(None)
