"""The HTTP interface."""

from __future__ import annotations

import asyncio
import base64
import hmac
import time
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.responses import JSONResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from fervor._src.serving import bodies
from fervor._src.serving.bodies import B, read_body
from fervor._src.serving.errors import ApiError, busy
from fervor._src.serving.generation import Generation
from fervor._src.serving.metrics import Metered, registry_for
from fervor._src.serving.prompts import encode_messages, encode_texts
from fervor._src.serving.replies import Reply
from fervor.llm import Embedder, Engine

_DEFAULT_COMPLETION = 16
"""Tokens, as at OpenAI. A chat has no limit by default."""


class _Service:
    def __init__(self, model: Engine | Embedder, name: str, key: str | None, queue: int) -> None:
        self._model, self._name, self._key, self._created = model, name, key, int(time.time())
        self._embedding_room = queue + 1
        self._embedding_turn = asyncio.Lock()

    async def authorize(self, request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if self._key is not None and not (
            scheme.lower() == "bearer"
            and hmac.compare_digest(given.encode("latin-1"), self._key.encode())
        ):
            raise ApiError(401, "the API key is missing or wrong", code="invalid_api_key")

    def _check_name(self, name: str | None) -> None:
        if name and name != self._name:
            message = f"there is no model {name[:200]!r}; this server has {self._name!r}"
            raise ApiError(404, message, param="model", code="model_not_found")

    async def _read(self, request: Request, kind: type[B]) -> B:
        body = await read_body(request, kind)
        self._check_name(body.model)
        return body

    def _engine(self) -> Engine:
        if not isinstance(self._model, Engine):
            raise ApiError(400, f"{self._name} makes only embeddings", param="model")
        return self._model

    async def model(self, name: str) -> dict[str, Any]:
        self._check_name(name)
        return {"id": self._name, "object": "model", "created": self._created, "owned_by": "fervor"}

    async def models(self) -> dict[str, Any]:
        return {"object": "list", "data": [await self.model(self._name)]}

    async def completions(self, request: Request) -> Response:
        body, engine = await self._read(request, bodies.CompletionBody), self._engine()
        choices, starts = body.n or 1, []
        most = bodies.MAX_CHOICES // choices
        prompts = await asyncio.to_thread(encode_texts, engine, body.prompt, "prompt", most)
        if body.echo:
            texts = [body.prompt] if isinstance(body.prompt, str) else body.prompt
            starts = [text for text in texts if isinstance(text, str) for _ in range(choices)]
            if not starts:
                raise ApiError(400, "echo needs a prompt of text", param="echo")
        limit = body.max_tokens or _DEFAULT_COMPLETION
        generation = Generation(engine, request, body, prompts, limit)
        return await Reply(self._name, body, generation, starts).response()

    async def chat(self, request: Request) -> Response:
        body, engine = await self._read(request, bodies.ChatBody), self._engine()
        prompt = await asyncio.to_thread(encode_messages, engine, body.messages)
        limit = body.max_completion_tokens or body.max_tokens
        generation = Generation(engine, request, body, [prompt], limit)
        return await Reply(self._name, body, generation).response()

    async def embeddings(self, request: Request) -> Response:
        body, model = await self._read(request, bodies.EmbeddingBody), self._model
        if not isinstance(model, Embedder):
            raise ApiError(400, f"{self._name} makes no embeddings", param="model")
        if self._embedding_room == 0:
            raise busy()
        self._embedding_room -= 1
        try:
            most = bodies.MAX_EMBEDDED
            inputs = await asyncio.to_thread(encode_texts, model, body.input, "input", most)
            async with self._embedding_turn:
                if await request.is_disconnected():
                    raise ApiError(400, "the client has gone away")
                vectors = await asyncio.to_thread(model.embed, inputs)
        except (ValueError, IndexError) as error:
            raise ApiError(400, str(error), param="input") from None
        finally:
            self._embedding_room += 1
        as_text = body.encoding_format == "base64"
        data = [
            {
                "object": "embedding",
                "index": index,
                "embedding": base64.b64encode(row.tobytes()).decode() if as_text else row.tolist(),
            }
            for index, row in enumerate(vectors.astype("<f4"))
        ]
        usage = dict.fromkeys(("prompt_tokens", "total_tokens"), sum(map(len, inputs)))
        return JSONResponse({"object": "list", "data": data, "model": self._name, "usage": usage})


async def _as_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = ApiError(error.status_code, str(error.detail))
    return (error if isinstance(error, ApiError) else ApiError(500, "internal error")).response()


def create_app(
    model: Engine | Embedder, name: str, *, api_key: str | None = None, max_queue: int = 256
) -> FastAPI:
    service, registry = _Service(model, name, api_key, max_queue), registry_for(model)

    async def health() -> dict[str, str]:
        return {"status": "ok"}

    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    guarded = APIRouter(dependencies=[Depends(service.authorize)])
    guarded.get("/v1/models")(service.models)
    guarded.get("/v1/models/{name:path}")(service.model)
    guarded.post("/v1/completions")(service.completions)
    guarded.post("/v1/chat/completions")(service.chat)
    guarded.post("/v1/embeddings")(service.embeddings)
    app = FastAPI(openapi_url=None)
    app.include_router(guarded)
    app.get("/health")(health)
    app.get("/metrics")(metrics)
    for kind in (ApiError, HTTPException, Exception):
        app.add_exception_handler(kind, _as_response)
    app.add_middleware(Metered, registry)
    return app
