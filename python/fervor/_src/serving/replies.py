"""Writes a generation as OpenAI's completion or chat completion, whole or as a stream."""

from __future__ import annotations

import json
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from typing import Any

from fastapi.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from fervor._src.serving.bodies import ChatBody, GenerationBody
from fervor._src.serving.errors import ApiError
from fervor._src.serving.generation import Generation


class _EventStream(StreamingResponse):
    def __init__(self, events: AsyncIterator[Any], generation: Generation) -> None:
        async def lines() -> AsyncIterator[str]:
            try:
                async for event in events:
                    yield f"data: {json.dumps(event)}\n\n"
            except ApiError as error:
                yield f"data: {json.dumps(error.body())}\n\n"
            yield "data: [DONE]\n\n"

        super().__init__(lines(), 200, {"Cache-Control": "no-cache"}, "text/event-stream")
        self._generation = generation

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The generation already listens for the client's going away.
        try:
            await self.stream_response(send)
        finally:
            self._generation.close()


class Reply:
    def __init__(
        self, model: str, body: GenerationBody, generation: Generation, starts: Sequence[str] = ()
    ) -> None:
        """`starts` are the texts that come before what each choice generates."""
        self._body, self._generation = body, generation
        self._is_chat = isinstance(body, ChatBody)
        self._starts = list(starts) or [""] * generation.count
        kind = "chat.completion" + ".chunk" * bool(body.stream)
        self._head = {
            "id": f"{'chat' * self._is_chat}cmpl-{uuid.uuid4().hex}",
            "object": kind if self._is_chat else "text_completion",
            "created": int(time.time()),
            "model": model,
        }

    def _choice(self, index: int, text: str, reason: str | None, *, opens: bool) -> dict[str, Any]:
        content: dict[str, Any] = {"text": text}
        if self._is_chat:
            role = {"role": "assistant"} if opens else {}
            content = {"delta" if self._body.stream else "message": {**role, "content": text}}
        return {"index": index, **content, "logprobs": None, "finish_reason": reason}

    async def _events(self) -> AsyncIterator[Any]:
        options = self._body.stream_options
        head = self._head | ({"usage": None} if options and options.include_usage else {})
        for index, text in enumerate(self._starts):
            if text or self._is_chat:
                yield head | {"choices": [self._choice(index, text, None, opens=True)]}
        async for index, piece in self._generation.pieces():
            if piece.text or piece.finish_reason:
                choice = self._choice(index, piece.text, piece.finish_reason, opens=False)
                yield head | {"choices": [choice]}
        if "usage" in head:
            yield head | {"choices": [], "usage": self._generation.usage()}

    async def response(self) -> Response:
        if self._body.stream:
            return _EventStream(self._events(), self._generation)
        texts = [[start] for start in self._starts]
        reasons: list[str | None] = [None] * len(texts)
        try:
            async for index, piece in self._generation.pieces():
                texts[index].append(piece.text)
                reasons[index] = piece.finish_reason
        finally:
            self._generation.close()
        choices = [
            self._choice(index, "".join(parts), reasons[index], opens=True)
            for index, parts in enumerate(texts)
        ]
        return JSONResponse(self._head | {"choices": choices, "usage": self._generation.usage()})
