"""Compares the language-model engine with llama.cpp, on the same GGUF files."""

import json
import sys

import language_files
from contests import Contender, Row, Work, contenders, race, table
from language_contender import MODELS, NEW_TOKENS, PROMPT_TOKENS, STREAMS, file_of

PEERS, FORMATS = ["llama.cpp", "with flash"], ["F16", "Q8_0"]
LAYER_WEIGHTS = 106_168_320
CACHE_BYTES_PER_TOKEN = 30 * 2 * 192 * 4
SPARE_BYTES = 300 * 10**6
TOLERANCE = 0.5


def _check(ours: Contender, theirs: Contender, format: str) -> str:
    """The peer follows our greedy answers, since its coarser rounding may tip a close choice."""
    if ours.ask_text("questions", format) != theirs.ask_text("questions", format):
        sys.exit("Fervor and llama.cpp cut the questions into different tokens")
    answers = ours.ask_text("answers", format).strip()
    regrets = json.loads(theirs.ask_text("regrets", f"{format} {answers}"))
    if not all(regret <= TOLERANCE for regret in regrets):
        sys.exit(f"in {format}, our tokens lie so far below llama.cpp's best logits: {regrets}")
    return (
        f"llama.cpp chooses {regrets.count(0)} of our {len(regrets)} tokens, "
        f"and none is more than {max(regrets):.2f} below its best logit"
    )


def _measure(format: str, rounds: int) -> tuple[list[Row], list[str]]:
    weights = file_of(format).stat().st_size
    with contenders(PEERS, "language_contender.py") as everyone:
        ours = everyone[0]
        loads = ", ".join(f"{each.ask('load', format):.2f}" for each in everyone)
        agreement = _check(ours, everyone[1], format)
        reading = race(everyone, "prompt", format, rounds, Work(2 * PROMPT_TOKENS * LAYER_WEIGHTS))
        writing = race(everyone, "generation", format, rounds, Work(0, weights, NEW_TOKENS))
        peaks = ", ".join(f"{each.ask('peak', format) / 1e6:.0f}" for each in everyone)
        together = race([ours], "streams", format, min(rounds, 2)).seconds[0]
        peak = ours.ask("peak", format)

    def rates(tokens: int, row: Row) -> str:
        return ", ".join(f"{tokens / seconds:.0f}" for seconds in row.seconds)

    cache = STREAMS * (PROMPT_TOKENS + NEW_TOKENS) * CACHE_BYTES_PER_TOKEN
    rows = [
        reading._replace(name=f"{format}, a prompt of {PROMPT_TOKENS}"),
        writing._replace(name=f"{format}, {NEW_TOKENS} new tokens"),
    ]
    return rows, [
        f"{format}, in the order of the columns:",
        f"  prompt tokens a second: {rates(PROMPT_TOKENS, reading)}",
        f"  new tokens a second: {rates(NEW_TOKENS, writing)}",
        f"  seconds to load, with nothing cached: {loads}",
        f"  peak memory with one stream, MB: {peaks}",
        f"  {STREAMS} streams: {STREAMS * NEW_TOKENS / together:.0f} new tokens a second, "
        f"{STREAMS * writing.seconds[0] / together:.2f} times as many as one",
        f"  their peak memory: {peak / 1e6:.0f} MB; weights, keys and values, and 300 MB make "
        f"{(weights + cache + SPARE_BYTES) / 1e6:.0f}",
        f"  {agreement}",
    ]


def compare(rounds: int) -> None:
    MODELS.mkdir(parents=True, exist_ok=True)
    for format in FORMATS:
        if not file_of(format).exists():
            language_files.write(file_of(format), format)
    results = [_measure(format, rounds) for format in FORMATS]
    table(PEERS, "ms", [row for rows, _ in results for row in rows])
    print(*[line for _, notes in results for line in notes], sep="\n")
