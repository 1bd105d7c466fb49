"""The engine: one thread that takes every request forward, a step at a time."""

from __future__ import annotations

import atexit
import logging
import threading
from collections.abc import Sequence
from typing import Any, Self

from fervor._src.llm.packing import Array
from fervor._src.llm.pages import Pages
from fervor._src.llm.requests import Deliver, Piece, QueueFull, Request
from fervor._src.llm.runner import Chunk, Runner, checked_ids
from fervor._src.llm.sampling import Sampling, choose
from fervor._src.llm.scheduler import Job, Scheduler
from fervor._src.llm.text import Text, TextStream


class Engine:
    """Generates text for many requests at once. Any thread may use it. `load` makes one."""

    def __init__(
        self, runner: Runner, text: Text, pages: Pages, context: int, max_batch: int, max_queue: int
    ) -> None:
        self.context = context
        """The most tokens in a prompt and its completion together."""
        self.vocabulary = runner.model.vocabulary
        self._runner, self._text, self._max_queue = runner, text, max_queue
        self._scheduler = Scheduler(pages, max_batch)
        self._prompt_tokens = self._new_tokens = 0
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="fervor-llm", daemon=True)
        self._thread.start()
        # Python must not exit under a running kernel.
        atexit.register(self.close)

    def encode(self, text: str) -> list[int]:
        return self._text.encode(text)

    def encode_chat(self, messages: list[dict[str, Any]]) -> list[int]:
        """Applies the chat template, and ends where the assistant is to speak."""
        return self._text.encode_chat(messages)

    def submit(
        self, prompt: Sequence[int], sampling: Sampling, deliver: Deliver | None = None
    ) -> Request:
        """Queues a request. `deliver` replaces iteration, and is called on the engine's thread."""
        if not isinstance(sampling, Sampling):
            raise TypeError(f"sampling must be a Sampling, not {type(sampling).__name__}")
        if len(prompt) >= self.context:
            raise ValueError(
                f"the prompt has {len(prompt)} tokens, which leaves no room in the context of "
                f"{self.context}"
            )
        ids = checked_ids(prompt, self.vocabulary, "the prompt")
        request = Request(len(ids), deliver)
        job = Job(request, ids, sampling, TextStream(self._text, ids, sampling.stop))
        with self._changed:
            if self._closed:
                raise RuntimeError("the engine is closed")
            scheduler = self._scheduler
            scheduler.drop_cancelled()
            running = sum(not each.request.cancelled for each in scheduler.running)
            if running + len(scheduler.waiting) >= scheduler.max_batch + self._max_queue:
                raise QueueFull(f"the queue of {self._max_queue} requests is full")
            scheduler.waiting.append(job)
            self._prompt_tokens += len(ids)
            self._changed.notify()
        return request

    def generate(self, prompt: str, **sampling: Any) -> str:
        """The completion of `prompt`. The keywords are those of `Sampling`."""
        request = self.submit(self.encode(prompt), Sampling(**sampling))
        try:
            return "".join(piece.text for piece in request)
        finally:
            request.cancel()

    def statistics(self) -> dict[str, int]:
        with self._changed:
            scheduler = self._scheduler
            return {
                "running": len(scheduler.running),
                "waiting": len(scheduler.waiting),
                "free_pages": scheduler.pages.free,
                "pages": scheduler.pages.count,
                "prompt_tokens": self._prompt_tokens,
                "reused_tokens": scheduler.reused_tokens,
                "new_tokens": self._new_tokens,
            }

    def close(self) -> None:
        """Stops after the current step. Unfinished requests get a `RuntimeError`."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        if threading.current_thread() is not self._thread:
            self._thread.join()
        atexit.unregister(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        try:
            while step := self._next_step():
                self._take(step)
        finally:
            with self._changed:
                self._closed = True
                jobs = [*self._scheduler.running, *self._scheduler.waiting]
                self._scheduler.waiting.clear()
            for job in jobs:
                self._send(job, RuntimeError("the engine is closed"))

    def _next_step(self) -> list[tuple[Job, Chunk]]:
        with self._changed:
            while not self._closed:
                if step := self._scheduler.plan():
                    return step
                self._changed.wait()
        return []

    def _take(self, step: list[tuple[Job, Chunk]]) -> None:
        try:
            rows = iter(self._runner.run([chunk for _, chunk in step]))
        except Exception as error:
            for job, _ in step:
                self._send(job, error)
            return
        with self._changed:
            for job, chunk in step:
                self._scheduler.advance(job, len(chunk.ids))
        for job in [job for job, chunk in step if chunk.wanted]:
            try:
                self._send(job, self._extend(job, next(rows)))
            except Exception as error:
                self._send(job, error)

    def _extend(self, job: Job, logits: Array) -> Piece:
        sampling, made = job.sampling, job.request.token_ids
        token = choose(logits, sampling, job.random)
        job.tokens.append(token)
        made.append(token)
        self._new_tokens += 1
        is_end = token in self._text.ends and not sampling.ignore_eos
        is_full = len(made) == sampling.max_new_tokens or len(job.tokens) == self.context
        text = job.stream.add([] if is_end else [token], last=is_end or is_full)
        reason = "stop" if is_end or job.stream.stopped else "length" if is_full else None
        return Piece(text, len(made), reason)

    def _send(self, job: Job, news: Piece | Exception) -> None:
        # The slot is free before the caller hears of the end.
        if isinstance(news, Exception) or news.finish_reason:
            with self._changed:
                if job in self._scheduler.running:
                    self._scheduler.remove(job)
        if job.request.cancelled:
            return
        try:
            job.request._deliver(news)
        except Exception:
            logging.getLogger("fervor.llm").exception("`deliver` raised; its request is cancelled")
            job.request.cancel()
