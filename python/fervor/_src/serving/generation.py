"""The sequences of one HTTP request, between the engine's thread and the event loop."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator

from fastapi import Request

from fervor import llm
from fervor._src.serving.bodies import GenerationBody
from fervor._src.serving.errors import ApiError, busy


def _sampling(body: GenerationBody, limit: int, choice: int) -> llm.Sampling:
    is_greedy = body.top_p == 0
    return llm.Sampling(
        max_new_tokens=limit,
        temperature=0.0 if is_greedy else 1.0 if body.temperature is None else body.temperature,
        top_k=max(body.top_k or 0, 0),
        top_p=body.top_p or 1.0,
        seed=None if body.seed is None else (body.seed + choice) % 2**63,
        stop=(body.stop,) if isinstance(body.stop, str) else tuple(body.stop or ()),
        ignore_eos=bool(body.ignore_eos),
    )


class Generation:
    """It submits all of its sequences or none. They end when the client goes away."""

    def __init__(
        self,
        engine: llm.Engine,
        client: Request,
        body: GenerationBody,
        prompts: list[list[int]],
        limit: int | None,
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._arrivals: asyncio.Queue[tuple[int, llm.Piece | Exception] | None] = asyncio.Queue()
        self._requests: list[llm.Request] = []
        self._prompt_tokens = sum(map(len, prompts))
        self._watcher = asyncio.create_task(self._watch(client))
        try:
            for prompt in prompts:
                room = engine.context - len(prompt)
                for choice in range(body.n or 1):
                    deliver = functools.partial(self._deliver, len(self._requests))
                    sampling = _sampling(body, min(limit or room, room), choice)
                    self._requests.append(engine.submit(prompt, sampling, deliver))
        except (llm.QueueFull, ValueError) as error:
            self.close()
            raise (
                busy() if isinstance(error, llm.QueueFull) else ApiError(400, str(error))
            ) from None
        self.count = len(self._requests)
        self._made = [0] * self.count

    def _deliver(self, index: int, piece: llm.Piece | Exception) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self._arrivals.put_nowait, (index, piece))

    async def _watch(self, client: Request) -> None:
        while (await client.receive())["type"] != "http.disconnect":
            pass
        self.close()

    def close(self) -> None:
        for request in self._requests:
            request.cancel()
        self._requests.clear()
        self._arrivals.put_nowait(None)
        self._watcher.cancel()

    async def pieces(self) -> AsyncIterator[tuple[int, llm.Piece]]:
        """With the number of each one's choice."""
        unfinished = self.count
        while unfinished and (arrival := await self._arrivals.get()) is not None:
            index, piece = arrival
            if isinstance(piece, Exception):
                raise ApiError(500, f"generation failed: {piece}")
            self._made[index] = piece.tokens
            unfinished -= piece.finish_reason is not None
            yield index, piece

    def usage(self) -> dict[str, int]:
        made = sum(self._made)
        return {
            "prompt_tokens": self._prompt_tokens,
            "completion_tokens": made,
            "total_tokens": self._prompt_tokens + made,
        }
