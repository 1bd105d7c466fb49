"""The command lines of `fervor generate`, `chat`, `bench` and `serve`."""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from fervor._src.errors import CompileError

if TYPE_CHECKING:
    from fervor.llm import Embedder, Engine, Sampling

_FOR_MODELS = ["gguf", "huggingface_hub", "jinja2", "safetensors", "tokenizers"]
_FOR_SERVING = ["fastapi", "prometheus_client", "uvicorn"]


def _within(least: int, most: int = 2**31) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return int(text)

    return number


def _parser() -> argparse.ArgumentParser:
    model = argparse.ArgumentParser(add_help=False)
    model.add_argument("--model", required=True, help="a Hugging Face name, folder or GGUF file")
    model.add_argument("--quantize", choices=["q8_0", "q4_0"], help="convert weights on loading")
    model.add_argument("--dtype", help="float32, bfloat16 or float16, for the weights")
    model.add_argument("--context", type=_within(2), help="fewer tokens than the model allows")

    sampling = argparse.ArgumentParser(add_help=False)
    sampling.add_argument("--max-new-tokens", type=_within(1), default=256, metavar="N")
    sampling.add_argument("--temperature", type=float, default=1.0, help="0 is greedy")
    sampling.add_argument("--top-k", type=_within(0), default=0)
    sampling.add_argument("--top-p", type=float, default=1.0)
    sampling.add_argument("--seed", type=_within(0, 2**63 - 1))
    sampling.add_argument("--stop", action="append", default=[], metavar="TEXT")

    parser = argparse.ArgumentParser(prog="fervor")
    commands = parser.add_subparsers(dest="command", required=True)
    generate = commands.add_parser("generate", parents=[model, sampling])
    generate.description = "Writes the continuation of a text to the standard output."
    generate.add_argument("--prompt", required=True, help="'-' reads the standard input")
    generate.add_argument("--chat", action="store_true", help="send it as a user's message")

    chat = commands.add_parser("chat", parents=[model, sampling])
    chat.description = "Holds a conversation, a line at a time."
    chat.add_argument("--system", metavar="TEXT")
    chat.set_defaults(max_new_tokens=1024)

    bench = commands.add_parser("bench", parents=[model])
    bench.description = "Measures one stream's speed."
    bench.add_argument("--prompt-tokens", type=_within(1), default=128, metavar="N")
    bench.add_argument("--new-tokens", type=_within(1), default=64, metavar="N")
    bench.add_argument("--rounds", type=_within(1), default=3)
    bench.add_argument("--json", action="store_true")

    serve = commands.add_parser("serve", parents=[model])
    serve.description = "Serves a model through OpenAI's HTTP interface."
    serve.add_argument("--host", default="127.0.0.1")
    serve.add_argument("--port", type=_within(0, 65535), default=8000, help="0 takes a free one")
    serve.add_argument("--api-key", help="by default FERVOR_API_KEY, or else none is needed")
    serve.add_argument("--name", help="what clients call the model; by default as in --model")
    serve.add_argument("--max-batch", type=_within(1, 4096), default=32, metavar="N")
    serve.add_argument("--max-queue", type=_within(0), default=256, metavar="N")
    return parser


def _load(options: argparse.Namespace) -> Engine | Embedder:
    from fervor import llm

    names = ("quantize", "dtype", "context", "max_batch", "max_queue")
    return llm.load(options.model, **{k: v for k, v in vars(options).items() if k in names})


def _engine(options: argparse.Namespace) -> Engine:
    from fervor.llm import Engine

    if not isinstance(model := _load(options), Engine):
        raise ValueError(f"{options.model} makes embeddings, not text")
    return model


def _sampling(options: argparse.Namespace) -> Sampling:
    from fervor.llm import Sampling

    names = ("max_new_tokens", "temperature", "top_k", "top_p", "seed")
    return Sampling(**{name: getattr(options, name) for name in names}, stop=tuple(options.stop))


def _generate(options: argparse.Namespace) -> None:
    from fervor._src.serving.terminal import stream

    given = sys.stdin.buffer.read() if options.prompt == "-" else os.fsencode(options.prompt)
    try:
        text, sampling = given.decode("utf-8-sig"), _sampling(options)
    except UnicodeDecodeError as error:
        raise ValueError(f"the prompt is not UTF-8, at byte {error.start}") from None
    with _engine(options) as engine:
        message = {"role": "user", "content": text}
        stream(
            engine, engine.encode_chat([message]) if options.chat else engine.encode(text), sampling
        )
    if sys.stdout.isatty():
        print()


def _chat(options: argparse.Namespace) -> None:
    from fervor._src.serving.terminal import chat

    sampling = _sampling(options)
    with _engine(options) as engine:
        chat(engine, sampling, options.system)


def _bench(options: argparse.Namespace) -> None:
    from fervor._src.serving.terminal import measure

    start = time.perf_counter()
    with _engine(options) as engine:
        load = time.perf_counter() - start
        figures = measure(engine, options.prompt_tokens, options.new_tokens, options.rounds)
    figures["load_s"] = load
    lines = (f"{name:20}{figure:10.2f}" for name, figure in figures.items())
    print(json.dumps(figures) if options.json else "\n".join(lines))


def _serve(options: argparse.Namespace) -> None:
    from fervor._src.serving.server import serve

    key = os.environ.get("FERVOR_API_KEY") if options.api_key is None else options.api_key
    if key == "":
        raise ValueError("the API key is empty")
    serve(
        lambda: _load(options),
        options.name or options.model,
        host=options.host,
        port=options.port,
        api_key=key,
        max_queue=options.max_queue,
    )


def main() -> None:
    options = _parser().parse_args()
    needed = _FOR_MODELS + _FOR_SERVING * (options.command == "serve")
    if missing := [name for name in needed if importlib.util.find_spec(name) is None]:
        sys.exit(f"fervor: error: {', '.join(missing)} missing: run pip install 'fervor[serve]'")
    commands = {"generate": _generate, "chat": _chat, "bench": _bench, "serve": _serve}
    try:
        commands[options.command](options)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # Otherwise Python would complain of the pipe again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (OSError, ValueError, ImportError, MemoryError, CompileError) as error:
        sys.exit(f"fervor: error: {error}")
