"""From text to tokens and back: the tokenizer, the chat template, and stop strings."""

from __future__ import annotations

import datetime
import functools
import json
from collections.abc import Sequence
from typing import Any, NoReturn

from fervor._src.llm.packages import require

_LOOK_BACK = 4
"""The tokens that are decoded before new ones, since a decoder may treat the first specially."""


def _refuse(message: str) -> NoReturn:
    raise ValueError(message)


def _to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own filter escapes HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


class Text:
    def __init__(
        self,
        definition: str,
        template: str | None,
        special: dict[str, str],
        ends: set[int],
        start: Sequence[int] = (),
    ) -> None:
        """`definition` is the content of a `tokenizer.json`. `special` is for the template.

        `ends` finish a completion, and `start` goes before every plain prompt.
        """
        tokenizers = require("tokenizers")
        try:
            tokenizer = tokenizers.Tokenizer.from_str(definition)
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
        except Exception as error:
            raise ValueError(f"the tokenizer is damaged: {error}") from None
        self._source, self._special, self.ends = template, special, ends
        self._start = start
        if (end := self._tokenizer.token_to_id(special.get("eos_token", ""))) is not None:
            self.ends = ends | {end}

    def encode(self, text: str, *, add_special: bool = True) -> list[int]:
        if not isinstance(text, str):
            raise TypeError(f"the text must be a str, not {type(text).__name__}")
        text.encode()  # A lone surrogate raises a ValueError that says where it is.
        ids = self._tokenizer.encode(text, add_special_tokens=add_special).ids
        return [*self._start, *ids] if add_special else list(ids)

    def decode(self, ids: Sequence[int]) -> str:
        # A model's vocabulary may be padded beyond its tokenizer's.
        known = [id for id in ids if self._tokenizer.id_to_token(id) is not None]
        return str(self._tokenizer.decode(known, skip_special_tokens=True))

    @functools.cached_property
    def _template(self) -> Any:
        environment = require("jinja2.sandbox").ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = _to_json
        environment.globals["raise_exception"] = _refuse
        environment.globals["strftime_now"] = lambda form: datetime.datetime.now().strftime(form)
        return environment.from_string(self._source)

    def encode_chat(self, messages: list[dict[str, Any]]) -> list[int]:
        if not self._source:
            raise ValueError("the model has no chat template")
        require("jinja2")
        try:
            text = self._template.render(
                self._special, messages=messages, add_generation_prompt=True, tools=None
            )
        except Exception as error:
            raise ValueError(f"the chat template refused the messages: {error}") from None
        return self.encode(text, add_special=False)


class TextStream:
    """Gives text as soon as it is whole, and cannot be the start of a stop string."""

    def __init__(self, text: Text, prompt: Sequence[int], stop: Sequence[str]) -> None:
        self._text, self._stop = text, stop
        self._before = list(prompt[-_LOOK_BACK:])
        self._new: list[int] = []
        self._given = 0
        """How many characters of `_new` have been passed on."""
        self._held = ""
        self.stopped = False

    def add(self, ids: Sequence[int], *, last: bool) -> str:
        self._new += ids
        self._held += self._decode(last)
        found = [at for stop in self._stop if (at := self._held.find(stop)) >= 0]
        self.stopped = bool(found)
        end = min(found) if found else len(self._held) if last else self._start_of_a_stop()
        text, self._held = self._held[:end], self._held[end:]
        return text

    def _decode(self, last: bool) -> str:
        before, both = self._text.decode(self._before), self._text.decode(self._before + self._new)
        text = both[len(before) :] if both.startswith(before) else self._text.decode(self._new)
        whole = text if last else text.rstrip("\ufffd")
        fresh, self._given = whole[self._given :], max(len(whole), self._given)
        if text and whole == text:
            self._before, self._new, self._given = self._new, [], 0
        return fresh

    def _start_of_a_stop(self) -> int:
        held = self._held
        starts = (i for i in range(len(held)) if any(s.startswith(held[i:]) for s in self._stop))
        return next(starts, len(held))
