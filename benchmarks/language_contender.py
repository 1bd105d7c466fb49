"""One engine in a process of its own. Each line of input names a measure and a format."""

import importlib
import json
import os
import random
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from contender import peak_bytes

MODELS = Path(__file__).resolve().parent.parent / "build/models"
PROMPT_TOKENS, NEW_TOKENS, STREAMS, CONTEXT = 128, 64, 8, 512
CHECKED_TOKENS = 16
QUESTIONS = [
    f"<|im_start|>user\n{question}<|im_end|>\n<|im_start|>assistant\n"
    for question in (
        "Count from 1 to 20, like this: 1, 2, 3,",
        "What is the capital of France?",
        "Repeat exactly: naïve café, 3.14159 and   spaces",
    )
]


def file_of(format: str) -> Path:
    return MODELS / f"SmolLM2-135M-{format}.gguf"


class Fervor:
    def __init__(self, path: Path) -> None:
        self.llm = importlib.import_module("fervor.llm")
        self.engine = self.llm.load(path, context=CONTEXT, max_batch=STREAMS)
        self.encode = self.engine.encode

    def generate(self, prompt: list[int], count: int) -> Iterator[int]:
        """Greedily. It starts at once, and not when it is first iterated."""
        sampling = self.llm.Sampling(max_new_tokens=count, temperature=0, ignore_eos=True)
        request = self.engine.submit(prompt, sampling)
        return (request.token_ids[piece.tokens - 1] for piece in request)


class LlamaCpp:
    """Through the calls of its C interface, so that the Python wrapper costs it nothing."""

    def __init__(self, path: Path, flash_attention: bool) -> None:
        self.api = importlib.import_module("llama_cpp")
        threads = len(os.sched_getaffinity(0))
        self.model = self.api.Llama(
            str(path),
            n_ctx=CONTEXT,
            n_threads=threads,
            n_threads_batch=threads,
            flash_attn=flash_attention,
            verbose=False,
        )

    def encode(self, text: str) -> list[int]:
        return list(self.model.tokenize(text.encode(), add_bos=False, special=True))

    def _forget(self) -> None:
        self.api.llama_memory_clear(self.api.llama_get_memory(self.model.ctx), False)

    def _logits(self, ids: list[int]) -> Any:
        api, context = self.api, self.model.ctx
        tokens = (api.llama_token * len(ids))(*ids)
        if api.llama_decode(context, api.llama_batch_get_one(tokens, len(ids))) != 0:
            sys.exit("llama_decode failed")
        return np.ctypeslib.as_array(api.llama_get_logits_ith(context, -1), (self.model.n_vocab(),))

    def generate(self, prompt: list[int], count: int) -> Iterator[int]:
        self._forget()
        for _ in range(count):
            prompt = [int(self._logits(prompt).argmax())]
            yield prompt[0]

    def regrets(self, prompt: list[int], answer: list[int]) -> Iterator[float]:
        """How far the logit of each token lies below the greatest."""
        self._forget()
        for token in answer:
            logits, prompt = self._logits(prompt), [token]
            yield float(logits.max() - logits[token])


class Measures:
    def __init__(self, name: str, format: str) -> None:
        path, start = file_of(format), time.perf_counter()
        self.engine = Fervor(path) if name == "Fervor" else LlamaCpp(path, "flash" in name)
        self.load_seconds = time.perf_counter() - start
        self.random = random.Random(0)

    def _start(self, count: int) -> Iterator[int]:
        """Each prompt is new, so that no cache holds any of it."""
        return self.engine.generate(self.random.sample(range(100, 20_000), PROMPT_TOKENS), count)

    def load(self) -> float:
        return self.load_seconds

    def questions(self) -> str:
        return json.dumps([self.engine.encode(question) for question in QUESTIONS])

    def answers(self) -> str:
        prompts = map(self.engine.encode, QUESTIONS)
        return json.dumps([[*self.engine.generate(ids, CHECKED_TOKENS)] for ids in prompts])

    def regrets(self, answers: str) -> str:
        assert isinstance(self.engine, LlamaCpp)
        pairs = zip(map(self.engine.encode, QUESTIONS), json.loads(answers), strict=True)
        return json.dumps([each for pair in pairs for each in self.engine.regrets(*pair)])

    def prompt(self) -> float:
        start = time.perf_counter()
        next(self._start(1))
        return time.perf_counter() - start

    def generation(self) -> float:
        return self._streams(1)

    def streams(self) -> float:
        return self._streams(STREAMS)

    def _streams(self, count: int) -> float:
        """Seconds for `NEW_TOKENS` of each stream, from when the last prompt has been read."""
        streams = [self._start(NEW_TOKENS + 1 + behind) for behind in reversed(range(count))]
        next(streams[-1])
        start = time.perf_counter()
        list(islice(streams[-1], NEW_TOKENS))
        seconds = time.perf_counter() - start
        for stream in streams:
            list(stream)
        return seconds

    def peak(self) -> int:
        return peak_bytes()


def main() -> None:
    print(0, flush=True)
    measures = None
    for line in sys.stdin:
        measure, format, *arguments = line.split(maxsplit=2)
        measures = measures or Measures(sys.argv[1], format)
        print(getattr(measures, measure)(*arguments), flush=True)


if __name__ == "__main__":
    main()
