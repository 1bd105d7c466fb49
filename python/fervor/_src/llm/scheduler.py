"""Continuous batching: which tokens of which sequences go into each step."""

from __future__ import annotations

from collections import deque

import numpy as np

from fervor._src.llm.layers import PAGE
from fervor._src.llm.pages import Pages, page_key
from fervor._src.llm.requests import Request
from fervor._src.llm.runner import Chunk
from fervor._src.llm.sampling import Sampling
from fervor._src.llm.text import TextStream

PROMPT_TOKENS_PER_STEP = 192
"""Bounds how long a prompt holds up the sequences that are generating."""


class Job:
    """A request as the engine sees it."""

    def __init__(
        self, request: Request, prompt: list[int], sampling: Sampling, stream: TextStream
    ) -> None:
        self.request, self.tokens, self.sampling, self.stream = request, prompt, sampling, stream
        seed = None if sampling.seed is None else int(sampling.seed) % 2**64
        self.random = np.random.default_rng(seed)
        self.pages: list[int] = []
        self.keys: list[bytes] = []
        self.cached = 0
        """How many of the tokens have their keys and values in the pages."""
        self.was_evicted = False

    def key(self, page: int) -> bytes:
        for index in range(len(self.keys), page + 1):
            previous = self.keys[-1] if self.keys else b""
            self.keys.append(page_key(previous, self.tokens[index * PAGE : (index + 1) * PAGE]))
        return self.keys[page]

    def missing_pages(self) -> int:
        return -(-len(self.tokens) // PAGE) - len(self.pages)


class Scheduler:
    """Serves in order of arrival. If pages run out, the newest job waits, and is computed again."""

    def __init__(self, pages: Pages, max_batch: int) -> None:
        self.pages, self.max_batch = pages, max_batch
        self.waiting: deque[Job] = deque()
        self.running: list[Job] = []
        self.reused_tokens = 0

    def plan(self) -> list[tuple[Job, Chunk]]:
        self.drop_cancelled()
        for job in [job for job in self.running if job.request.cancelled]:
            self.remove(job)
        while sum(job.missing_pages() for job in self.running) > self.pages.free:
            newest = self.running[-1]
            self.remove(newest)
            newest.was_evicted = True
            self.waiting.appendleft(newest)
        for job in self.running:
            self._grow(job)

        step: list[tuple[Job, Chunk]] = []
        budget = PROMPT_TOKENS_PER_STEP
        while len(step) < len(self.running) or (budget > 0 and self._admit()):
            job = self.running[len(step)]
            ids = job.tokens[job.cached : job.cached + max(budget, 1)]
            budget -= len(ids) if len(ids) > 1 else 0
            is_last = job.cached + len(ids) == len(job.tokens)
            step.append((job, Chunk(ids, job.cached, job.pages, int(is_last))))
        return step

    def drop_cancelled(self) -> None:
        self.waiting = deque(job for job in self.waiting if not job.request.cancelled)

    def advance(self, job: Job, count: int) -> None:
        """Notes that so many more tokens are in the cache."""
        for index in range(job.cached // PAGE, (job.cached + count) // PAGE):
            self.pages.publish(job.pages[index], job.key(index))
        job.cached += count

    def remove(self, job: Job) -> None:
        self.running.remove(job)
        self.pages.release(job.pages)
        job.pages, job.cached = [], 0

    def _grow(self, job: Job) -> None:
        job.pages += [self.pages.take() for _ in range(job.missing_pages())]

    def _admit(self) -> bool:
        if not self.waiting or len(self.running) >= self.max_batch:
            return False
        job = self.waiting[0]
        # The last token is always computed, for its logits.
        for index in range((len(job.tokens) - 1) // PAGE):
            if (page := self.pages.share(job.key(index))) is None:
                break
            job.pages.append(page)
        # A spare page for each running job keeps a new one from being evicted at once.
        if job.missing_pages() + len(self.running) > self.pages.free:
            self.pages.release(job.pages)
            job.pages = []
            return False
        job.cached = len(job.pages) * PAGE
        self.reused_tokens += 0 if job.was_evicted else job.cached
        self._grow(job)
        self.running.append(self.waiting.popleft())
        return True
