"""The commands for language models, and real servers on loopback under the `openai` client."""

import contextlib
import json
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import openai
import pytest
from tiny_models import write_bert, write_llama

from fervor import _core, llm

FERVOR = _core.compiler_path()
GREEDY = {"model": "tiny", "temperature": 0, "extra_body": {"ignore_eos": True}}
HELLO = [{"role": "user", "content": "Hello"}]


@contextlib.contextmanager
def served(folder, *flags):
    command = [FERVOR, "serve", "--model", folder, "--name", "tiny", "--port", "0", *flags]
    with subprocess.Popen([*command, "--api-key", "key"], stderr=subprocess.PIPE, text=True) as run:
        try:
            url = next(found[0] for line in run.stderr if (found := re.search(r"http:\S+", line)))
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url[:-3], trust_env=False, timeout=60) as plain:
                direct = openai.DefaultHttpxClient(trust_env=False)
                client = openai.OpenAI(
                    base_url=url, api_key="key", max_retries=0, timeout=60, http_client=direct
                )
                client.process, client.plain = run, plain
                yield client
        finally:
            run.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_llama(path := tmp_path_factory.mktemp("llama"))
    return path


@pytest.fixture(scope="module")
def engine(folder):
    with llm.load(folder) as loaded:
        yield loaded


@pytest.fixture(scope="module")
def client(folder):
    with served(folder) as connected:
        yield connected


def expected(engine, prompt, count):
    sampling = llm.Sampling(max_new_tokens=count, temperature=0, ignore_eos=True)
    return "".join(piece.text for piece in engine.submit(prompt, sampling))


def metric(client, name):
    return float(re.search(rf"^{name} (\S+)", client.plain.get("/metrics").text, re.M)[1])


def wait_for(client, name, value):
    deadline = time.monotonic() + 30
    while metric(client, name) != value:
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_completions_equal_the_engines(client, engine):
    prompts = ["Once", "naïve 🔥"]
    reply = client.completions.create(prompt=prompts, max_tokens=12, n=2, echo=True, **GREEDY)
    texts = [p + expected(engine, engine.encode(p), 12) for p in prompts for _ in range(2)]
    assert [(c.index, c.text, c.finish_reason) for c in reply.choices] == [
        (index, text, "length") for index, text in enumerate(texts)
    ]
    count = sum(len(engine.encode(prompt)) for prompt in prompts)
    assert (reply.usage.prompt_tokens, reply.usage.total_tokens) == (count, count + 48)
    assert [model.id for model in client.models.list()] == [client.models.retrieve("tiny").id]


def test_a_chat_streams_what_it_gives_whole(client, engine):
    text = expected(engine, engine.encode_chat(HELLO), 40)
    create = client.chat.completions.create
    message = create(messages=HELLO, max_completion_tokens=40, **GREEDY).choices[0].message
    assert (message.role, message.content) == ("assistant", text)
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = create(messages=HELLO, max_tokens=40, **options, **GREEDY)
    assert "".join(chunk.choices[0].delta.content for chunk in chunks) == text
    assert (chunks[0].choices[0].delta.role, chunks[-1].choices[0].finish_reason) == (
        "assistant",
        "length",
    )
    assert last.choices == [] and last.usage.completion_tokens == 40


def test_stops_and_seeds(client, engine):
    text = expected(engine, engine.encode("Once"), 40)
    stop = next(letter for letter in text[3:] if letter.isascii())
    (choice,) = client.completions.create(prompt="Once", max_tokens=40, stop=stop, **GREEDY).choices
    assert (choice.text, choice.finish_reason) == (text.partition(stop)[0], "stop")
    first, again = (
        [c.text for c in client.completions.create(model="tiny", prompt="a", seed=-5, n=2).choices]
        for _ in range(2)
    )
    assert first == again and first[0] != first[1]


def test_concurrent_streams_give_what_each_gives_alone(client, engine):
    def streamed(prompt):
        chunks = client.completions.create(prompt=prompt, max_tokens=24, stream=True, **GREEDY)
        return "".join(chunk.choices[0].text for chunk in chunks)

    prompts = [f"The number {number} " * (1 + number % 5) for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        texts = list(pool.map(streamed, prompts))
    assert texts == [expected(engine, engine.encode(prompt), 24) for prompt in prompts]


@pytest.mark.parametrize(
    ("path", "content", "status", "message"),
    [
        ("completions", b"{", 400, "Invalid JSON"),
        ("completions", b"[" * 100_000, 400, "Invalid JSON"),
        ("completions", rb'{"prompt": "\ud800"}', 400, "Invalid JSON"),
        ("completions", {}, 400, "prompt: Field required"),
        ("completions", {"prompt": []}, 400, "prompt is empty"),
        ("completions", {"prompt": [2**70]}, 400, "token"),
        ("completions", {"prompt": "a", "temperature": -1}, 400, "temperature"),
        ("completions", {"prompt": "a", "max_tokens": "3"}, 400, "max_tokens"),
        ("completions", {"prompt": "a", "logprobs": 0}, 400, "logprobs is not supported"),
        ("completions", {"prompt": "a", "model": "other"}, 404, "this server has 'tiny'"),
        ("completions", {"prompt": "ab " * 2_000_000}, 400, "context is"),
        ("completions", {"prompt": "a" * (9 << 20)}, 413, "body is over"),
        ("chat/completions", {"messages": [{"role": "cat", "content": ""}]}, 400, "messages"),
        ("embeddings", {"input": "a"}, 400, "makes no embeddings"),
        ("absent", {}, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_requests_get_an_error_body(client, path, content, status, message):
    content = content if isinstance(content, bytes) else json.dumps(content)
    reply = client.plain.post(f"/v1/{path}", content=content, headers=client.auth_headers)
    assert reply.status_code == status and message in reply.json()["error"]["message"]
    assert client.plain.get("/health").status_code == 200


def test_the_key_is_needed(client):
    for key in ("wrong", "ke", "keyy"):
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key=key).models.list()
    assert client.plain.post("/v1/completions", json={"prompt": "a"}).status_code == 401


def test_a_full_queue_a_lost_client_and_sigterm(folder, engine):
    many = {"prompt": "a", "max_tokens": engine.context, "n": 48, "stream": True, **GREEDY}
    with served(folder, "--max-batch", "1", "--max-queue", "48") as client:
        first = client.completions.create(**many)
        with pytest.raises(openai.RateLimitError):
            client.completions.create(**many)
        first.close()
        wait_for(client, "fervor_requests_waiting", 0)
        wait_for(client, "fervor_requests_running", 0)
        assert metric(client, "fervor_generated_tokens_total") < 47 * (engine.context - 2)
        assert metric(client, "fervor_cache_pages_free") == metric(client, "fervor_cache_pages")

        chunks = client.completions.create(**many | {"n": 4})
        client.process.send_signal(signal.SIGTERM)
        assert [c.choices[0].finish_reason for c in chunks].count("length") == 4
        assert client.process.wait(60) == 0


def test_embeddings(tmp_path):
    write_bert(tmp_path)
    model, texts = llm.load(tmp_path), ["one", "and two more"]
    vectors = model.embed([model.encode(text) for text in texts])
    with served(tmp_path) as client:
        for options in ({}, {"encoding_format": "float"}):
            reply = client.embeddings.create(model="tiny", input=texts, **options)
            np.testing.assert_allclose([row.embedding for row in reply.data], vectors, atol=1e-6)
        assert reply.usage.total_tokens == sum(len(model.encode(text)) for text in texts)
        with pytest.raises(openai.BadRequestError, match="only embeddings"):
            client.chat.completions.create(model="tiny", messages=HELLO)


def fervor(*words, text=None):
    return subprocess.run([FERVOR, *words], input=text, capture_output=True, timeout=120)


def test_generate_and_chat_write_only_the_reply(folder, engine):
    flags = ["--model", folder, "--max-new-tokens", "9", "--temperature", "0"]
    run = fervor("generate", *flags, "--prompt", "-", text="\ufeffOnce".encode())
    assert run.stdout.decode() == engine.generate("Once", max_new_tokens=9, temperature=0)
    reply = fervor("generate", *flags, "--prompt", "Hello", "--chat").stdout + b"\n"
    assert fervor("chat", *flags, text=b"Hello\r\n/clear\r\nHello\r\n").stdout == 2 * reply


def test_bench_prints_its_figures(folder):
    run = fervor("bench", "--model", folder, "--prompt-tokens", "8", "--new-tokens", "30", "--json")
    figures = json.loads(run.stdout)
    assert figures.keys() == {"prompt_tokens_per_s", "new_tokens_per_s", "load_s"}
    assert min(figures.values()) > 0


def test_commands_say_what_is_wrong(tmp_path):
    run = fervor("generate", "--model", tmp_path, "--prompt", "a")
    assert run.returncode == 1 and b"config.json" in run.stderr and b"Traceback" not in run.stderr
    script = "import sys; sys.modules['uvicorn'] = None; import fervor.__main__ as m; m.main()"
    run = subprocess.run([sys.executable, "-c", script, "serve", "--model=m"], capture_output=True)
    assert b"pip install 'fervor[serve]'" in run.stderr
