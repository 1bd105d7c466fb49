"""From the texts of a request to tokens."""

from __future__ import annotations

from typing import Any

from fervor._src.serving.bodies import Message, Texts
from fervor._src.serving.errors import ApiError
from fervor.llm import Embedder, Engine

_CHARACTERS_PER_TOKEN = 16
"""Far more than is usual, so only a huge text has its start tested first."""
_SLACK = 64
"""Tokens by which the start of a text may differ when it is cut off."""


def _too_long(context: int, count: object, param: str) -> ApiError:
    message = f"the model's context is {context} tokens, but {param} has {count}"
    return ApiError(400, message, param=param, code="context_length_exceeded")


def _refuse_if_huge(model: Engine | Embedder, text: str, param: str) -> None:
    start = text[: _CHARACTERS_PER_TOKEN * (model.context + _SLACK)]
    if len(start) < len(text) and len(model.encode(start)) > model.context + _SLACK:
        raise _too_long(model.context, "more", param)


def _checked(model: Engine | Embedder, tokens: list[int], param: str) -> list[int]:
    if not tokens:
        raise ApiError(400, f"{param} is empty", param=param)
    # A model that generates needs room for one token more.
    if len(tokens) + isinstance(model, Engine) > model.context:
        raise _too_long(model.context, len(tokens), param)
    return tokens


def encode_texts(model: Engine | Embedder, texts: Texts, param: str, most: int) -> list[list[int]]:
    is_single = isinstance(texts, str) or not texts or isinstance(texts[0], int)
    items: list[Any] = [texts] if is_single else list(texts)
    if len(items) > most:
        raise ApiError(400, f"{param} has {len(items)} entries, and may have {most}", param=param)

    def encode(item: Any) -> list[int]:
        if isinstance(item, str):
            _refuse_if_huge(model, item, param)
            item = model.encode(item)
        return _checked(model, item, param)

    return list(map(encode, items))


def encode_messages(engine: Engine, messages: list[Message]) -> list[int]:
    plain = [message.plain() for message in messages]
    if len(plain) > engine.context:
        raise _too_long(engine.context, "more", "messages")
    _refuse_if_huge(engine, "\n".join(message["content"] for message in plain), "messages")
    try:
        return _checked(engine, engine.encode_chat(plain), "messages")
    except ValueError as error:
        raise ApiError(400, str(error), param="messages") from None
