"""What requests may hold. A field that would change the result, and that we lack, is refused."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypeVar

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect

from fervor._src.serving.errors import ApiError

MAX_BODY = 8 << 20
MAX_CHOICES = 128
MAX_EMBEDDED = 2048

_NEUTRAL: dict[str, tuple[Any, ...]] = {
    "audio": (),
    "best_of": (1,),
    "dimensions": (),
    "frequency_penalty": (0,),
    "functions": ([],),
    "logit_bias": ({},),
    "logprobs": (False,),
    "presence_penalty": (0,),
    "response_format": ({"type": "text"},),
    "suffix": ("",),
    "tools": ([],),
}
"""Unsupported fields, with the values beside null that ask for nothing."""

Texts = str | list[str] | list[int] | list[list[int]]
Count = Annotated[int, Field(ge=1)]
Stop = Annotated[str, Field(min_length=1, max_length=1024)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow", allow_inf_nan=False)


class Body(_Strict):
    model: str | None = None


class StreamOptions(_Strict):
    include_usage: bool | None = None


class GenerationBody(Body):
    max_tokens: Count | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    top_k: Annotated[int, Field(ge=-1, lt=2**31)] | None = None
    seed: int | None = None
    stop: Stop | Annotated[list[Stop], Field(max_length=16)] | None = None
    n: Annotated[Count, Field(le=MAX_CHOICES)] | None = None
    ignore_eos: bool | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None


class CompletionBody(GenerationBody):
    prompt: Texts
    echo: bool | None = None


class TextPart(_Strict):
    type: Literal["text"]
    text: str


class Message(_Strict):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[TextPart]

    def plain(self) -> dict[str, str]:
        parts = [self.content] if isinstance(self.content, str) else [p.text for p in self.content]
        role = "system" if self.role == "developer" else self.role
        return {"role": role, "content": "\n".join(parts)}


class ChatBody(GenerationBody):
    messages: Annotated[list[Message], Field(min_length=1)]
    max_completion_tokens: Count | None = None


class EmbeddingBody(Body):
    input: Texts
    encoding_format: Literal["float", "base64"] | None = None


B = TypeVar("B", bound=Body)


async def _content(request: Request) -> bytes:
    too_large = ApiError(413, f"the body is over {MAX_BODY} bytes", code="request_too_large")
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > MAX_BODY:
        raise too_large
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > MAX_BODY:
                raise too_large
    except ClientDisconnect:
        raise ApiError(400, "the body is cut short") from None
    return bytes(content).removeprefix(b"\xef\xbb\xbf")


async def read_body(request: Request, kind: type[B]) -> B:
    try:
        body = kind.model_validate_json(await _content(request))
    except ValidationError as errors:
        # Of the alternatives that a field has, the one that got furthest says the most.
        first = errors.errors(include_input=False)[0]["loc"][:1]
        alike = [each for each in errors.errors(include_input=False) if each["loc"][:1] == first]
        param = str(first[0]) if first else None
        reason = max(alike, key=lambda each: len(each["loc"]))["msg"]
        raise ApiError(400, f"{param or 'the body'}: {reason}", param=param) from None
    for name, value in (body.model_extra or {}).items():
        is_neutral = any(
            value == each and (each is not False or value is False)
            for each in _NEUTRAL.get(name, ())
        )
        if name in _NEUTRAL and value is not None and not is_neutral:
            raise ApiError(
                400, f"{name} is not supported", param=name, code="unsupported_parameter"
            )
    return body
