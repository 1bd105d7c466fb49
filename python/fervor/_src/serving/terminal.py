"""`fervor generate`, `chat` and `bench`, once the model is loaded."""

from __future__ import annotations

import contextlib
import random
import sys
import time
from collections.abc import Sequence

from fervor.llm import Engine, Sampling


def stream(engine: Engine, prompt: Sequence[int], sampling: Sampling) -> str:
    """Writes the completion to the standard output as it comes, and gives it."""
    request, parts = engine.submit(prompt, sampling), []
    try:
        for piece in request:
            print(piece.text, end="", flush=True)
            parts.append(piece.text)
    finally:
        request.cancel()
    return "".join(parts)


def chat(engine: Engine, sampling: Sampling, system: str | None) -> None:
    opening = [{"role": "system", "content": system}] if system else []
    turns: list[dict[str, str]] = []
    if is_terminal := sys.stdin.isatty():
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401
        print("/clear starts afresh, Ctrl-C stops a reply, and Ctrl-D ends.", file=sys.stderr)
    while True:
        try:
            line = input("> " * is_terminal).strip()
        except EOFError:
            return
        if line == "/clear":
            turns.clear()
        elif line:
            asked = [*turns, {"role": "user", "content": line}]
            # The oldest turns make room for the reply.
            room = engine.context - min(sampling.max_new_tokens or 512, engine.context // 2)
            while len(prompt := engine.encode_chat(opening + asked)) > room and len(asked) > 1:
                del asked[:2]
            try:
                turns = [*asked, {"role": "assistant", "content": stream(engine, prompt, sampling)}]
            except ValueError as error:
                print(f"fervor: error: {error}", file=sys.stderr)
            except KeyboardInterrupt:
                if not is_terminal:
                    raise
            print()


def measure(engine: Engine, prompt_tokens: int, new_tokens: int, rounds: int) -> dict[str, float]:
    """The best round's tokens per second. Each has a new prompt, so that none is in the cache."""
    if prompt_tokens + new_tokens >= engine.context:
        raise ValueError(f"the tokens do not fit in the model's context of {engine.context}")
    ids, chooser = range(engine.vocabulary), random.Random(0)
    sampling = Sampling(max_new_tokens=1 + new_tokens, temperature=0, ignore_eos=True)
    first_only = Sampling(max_new_tokens=1, temperature=0, ignore_eos=True)

    def seconds(settings: Sampling) -> float:
        prompt, start = chooser.choices(ids, k=prompt_tokens), time.perf_counter()
        list(engine.submit(prompt, settings))
        return time.perf_counter() - start

    seconds(first_only)
    times = [(seconds(first_only), seconds(sampling)) for _ in range(rounds)]
    reading, whole = map(min, zip(*times, strict=True))
    return {
        "prompt_tokens_per_s": prompt_tokens / reading,
        "new_tokens_per_s": new_tokens / max(whole - reading, 1e-9),
    }
