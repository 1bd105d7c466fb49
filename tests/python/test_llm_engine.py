"""Batching, the cache, sampling and the stream of text."""

import json
import queue
import threading

import numpy as np
import pytest
from tiny_models import END, write_llama

from fervor import llm
from fervor._src.llm.sampling import choose
from fervor._src.llm.text import TextStream
from fervor.llm import Sampling

PAGE_BYTES = 2 * 2 * 2 * 16 * 16 * 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_llama(tmp_path_factory.mktemp("llama"))


@pytest.fixture
def engine(folder):
    with llm.load(folder) as loaded:
        yield loaded


def finish(request):
    return "".join(piece.text for piece in request), request.token_ids


def hold(engine):
    """Keeps the engine's thread within a request until the event is set."""
    entered, release = threading.Event(), threading.Event()
    request = engine.submit(
        [1], Sampling(ignore_eos=True), lambda _: (entered.set(), release.wait(60))
    )
    assert entered.wait(60)
    return request, release


@pytest.mark.parametrize("pages", [22, 40, 1000])
def test_requests_give_together_what_they_give_alone(folder, engine, pages):
    random = np.random.default_rng(pages)
    shared = random.integers(0, 256, 260).tolist()
    work = [
        ([*shared[: random.integers(260)], i], Sampling(int(random.integers(1, 80)), seed=i))
        for i in range(32)
    ]
    alone = [finish(engine.submit(*each)) for each in work]
    with llm.load(folder, cache_bytes=pages * PAGE_BYTES, max_batch=20) as crowded:
        assert [finish(request) for request in [crowded.submit(*each) for each in work]] == alone
        statistics = crowded.statistics()
    assert statistics["free_pages"] == statistics["pages"] <= pages
    assert statistics["new_tokens"] == sum(len(ids) for _, ids in alone)
    assert statistics["running"] == statistics["waiting"] == 0 < statistics["reused_tokens"]


def test_only_whole_pages_of_a_true_prefix_are_reused(engine):
    prompt, sampling = list(range(48)), Sampling(5, temperature=0)
    first = finish(engine.submit(prompt, sampling))
    finish(engine.submit([9, *prompt[1:]], sampling))
    assert engine.statistics()["reused_tokens"] == 0
    assert finish(engine.submit(prompt, sampling)) == first
    assert engine.statistics()["reused_tokens"] == 32


def test_reasons_to_finish(folder, engine):
    request = engine.submit([1] * 500, Sampling(100, ignore_eos=True))
    assert list(request)[-1][1:] == (12, "length")
    assert list(request) == []
    requests = [engine.submit([1], Sampling(temperature=100, seed=seed)) for seed in range(8)]
    ends = [(list(each)[-1].finish_reason, each.token_ids[-1] == END) for each in requests]
    assert ("stop", True) in ends and set(ends) <= {("stop", True), ("length", False)}
    options = {"max_new_tokens": 60, "seed": 1, "ignore_eos": True}
    text = engine.generate("a", **options)
    stop = text[20:23]
    assert engine.generate("a", stop=stop, **options) == text[: text.index(stop)]


def test_the_stream_is_the_decoded_text_up_to_a_stop(engine):
    random = np.random.default_rng(0)
    units = [each.encode() for each in "abé你🙂"] + [b"\xf0\x9f", b"\x80"]
    for _ in range(300):
        data = b"".join(units[i] for i in random.integers(len(units), size=12))
        whole, stops = data.decode(errors="replace"), ["aab", "é你"]
        stream, text = TextStream(engine._text, list("🙂é".encode()), stops), ""
        for i, byte in enumerate(data):
            text += stream.add([byte], last=i == len(data) - 1)
            if stream.stopped:
                break
        assert text == whole[: min((whole + stop).index(stop) for stop in stops)]


def test_a_full_queue_refuses_until_a_request_is_cancelled(folder):
    with llm.load(folder, max_batch=1, max_queue=1) as engine:
        running, release = hold(engine)
        waiting = engine.submit([2], Sampling())
        with pytest.raises(llm.QueueFull):
            engine.submit([3], Sampling())
        waiting.cancel()
        last = engine.submit([3], Sampling(4, ignore_eos=True))
        running.cancel()
        release.set()
        assert list(waiting) == [] and len(finish(last)[1]) == 4
        assert engine.statistics()["new_tokens"] == 5
        assert engine.statistics()["free_pages"] == engine.statistics()["pages"]


def test_closing_fails_what_is_unfinished(engine):
    requests = queue.SimpleQueue()

    def close(_):
        requests.put(engine.submit([2], Sampling()))
        engine.close()

    engine.submit([1], Sampling(1), close)
    with pytest.raises(RuntimeError, match="closed"):
        list(requests.get(timeout=60))
    with pytest.raises(RuntimeError, match="closed"):
        engine.generate("a")


def test_failures_end_only_their_own_requests(engine, monkeypatch):
    broken = engine.submit([1], Sampling(ignore_eos=True), lambda _: 1 / 0)
    expected = engine.generate("a", max_new_tokens=9, seed=0)
    assert broken.cancelled
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(engine._runner, "run", lambda _: 1 / 0)
        engine.generate("a")
    assert engine.generate("a", max_new_tokens=9, seed=0) == expected


@pytest.mark.parametrize(
    ("prompt", "message"),
    [([], "empty"), ([259], "259"), ([-1], "-1"), ([1.0], "1.0"), ([1] * 512, "context of 512")],
)
def test_bad_prompts(engine, prompt, message):
    with pytest.raises(ValueError, match=message):
        engine.submit(prompt, Sampling())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_new_tokens", 0),
        ("temperature", float("nan")),
        ("temperature", -1),
        ("top_k", 1.5),
        ("top_p", 1.1),
        ("seed", "1"),
        ("stop", ("",)),
    ],
)
def test_bad_sampling(name, value):
    with pytest.raises(ValueError, match=name):
        Sampling(**{name: value})


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, [1, 4, 2, 3]),
        ({"temperature": 0.5}, [1, 16, 4, 9]),
        ({"temperature": 0}, [0, 1, 0, 0]),
        ({"top_k": 3}, [0, 4, 2, 3]),
        ({"top_p": 0.65}, [0, 4, 0, 3]),
        ({"top_p": 0}, [0, 1, 0, 0]),
        ({"top_k": 2, "top_p": 0.55}, [0, 1, 0, 0]),
    ],
)
def test_tokens_are_drawn_by_their_probabilities(options, weights):
    logits, random = np.log(np.float32([1, 4, 2, 3])), np.random.default_rng(0)
    sampling = Sampling(**options)
    counts = np.bincount([choose(logits, sampling, random) for _ in range(3000)], minlength=4)
    np.testing.assert_allclose(counts, 3000 * np.divide(weights, sum(weights)), rtol=0.2)


def test_chat_templates(engine, tmp_path):
    chat = [{"role": "user", "content": "{{ 1 }}"}]
    assert engine.encode_chat(chat) == [257, *b"user\n{{ 1 }}", 258, 10, 257, *b"assistant\n"]
    with pytest.raises(ValueError, match="unknown role king"):
        engine.encode_chat([{"role": "king", "content": ""}])
    settings = write_llama(tmp_path) / "tokenizer_config.json"
    for template, message in (None, "no chat template"), ("{{ ''.__class__.__mro__ }}", "unsafe"):
        settings.write_text(json.dumps({"chat_template": template}))
        with llm.load(tmp_path) as other, pytest.raises(ValueError, match=message):
            other.encode_chat(chat)
