"""Who holds each page of the cache, and which pages can serve another request's prefix."""

from __future__ import annotations

import hashlib
from array import array
from collections import OrderedDict
from collections.abc import Sequence


def page_key(previous: bytes, tokens: Sequence[int]) -> bytes:
    """Stands for a full page's tokens and all those before them."""
    return hashlib.sha256(previous + array("i", tokens).tobytes()).digest()


class Pages:
    def __init__(self, count: int, idle_limit: int) -> None:
        self.count = count
        self._idle_limit = idle_limit
        """Beyond so many idle pages, one of them is taken before memory that was never touched."""
        self._untouched = 0
        self._empty: list[int] = []
        self._idle: OrderedDict[int, None] = OrderedDict()
        """The pages that have a key but no holder, oldest first."""
        self._holders: dict[int, int] = {}
        self._by_key: dict[bytes, int] = {}
        self._keys: dict[int, bytes] = {}

    @property
    def free(self) -> int:
        return self.count - len(self._holders)

    def take(self) -> int:
        if self._empty:
            page = self._empty.pop()
        elif self._untouched < self.count and len(self._idle) <= self._idle_limit:
            page, self._untouched = self._untouched, self._untouched + 1
        else:
            page, _ = self._idle.popitem(last=False)
            del self._by_key[self._keys.pop(page)]
        self._holders[page] = 1
        return page

    def share(self, key: bytes) -> int | None:
        if (page := self._by_key.get(key)) is not None:
            self._idle.pop(page, None)
            self._holders[page] = self._holders.get(page, 0) + 1
        return page

    def publish(self, page: int, key: bytes) -> None:
        if key not in self._by_key:
            self._by_key[key], self._keys[page] = page, key

    def release(self, pages: Sequence[int]) -> None:
        self._idle_limit = max(self._idle_limit, len(pages))
        # A page is of no use without those before it, so the last is the first to go.
        for page in reversed(pages):
            self._holders[page] -= 1
            if self._holders[page] == 0:
                del self._holders[page]
                if page in self._keys:
                    self._idle[page] = None
                else:
                    self._empty.append(page)
