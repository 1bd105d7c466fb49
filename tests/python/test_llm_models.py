"""Architectures, formats of weights, and checkpoints."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import pytest
from tiny_models import PROMPT, VARIANTS, as_gguf, byte_tokens, write_bert, write_llama

import fervor as fv
from fervor import llm
from fervor._src.backend.programs import program_for
from fervor._src.llm.gguf_text import text_of
from fervor._src.llm.layers import Matrix
from fervor._src.llm.packing import Format, Stored
from fervor._src.llm.runner import Chunk

EXPECTED = json.loads(Path(__file__).with_name("tiny_models.json").read_text())
# Each has its own tiles, and none has VNNI.
LEVELS = {"x86-64-v2": "sse4_2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}


def results(model, **options):
    with llm.load(model, **options) as loaded:
        return loaded._runner.run([Chunk(PROMPT, 0, range(4), len(PROMPT))])


def error_of(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("name", VARIANTS)
def test_results_are_those_of_transformers(name, tmp_path):
    found = results(VARIANTS[name](tmp_path))[-1, :8]
    np.testing.assert_allclose(found, EXPECTED[name], atol=5e-5)


@pytest.mark.parametrize("name", ["llama", "tied", "qwen2", "qwen3", "gpt2"])
def test_a_gguf_file_gives_what_its_folder_gives(name, tmp_path):
    folder = VARIANTS[name](tmp_path)
    np.testing.assert_array_equal(results(as_gguf(folder, tmp_path / "m.gguf")), results(folder))


@pytest.mark.parametrize("name", ["llama", "qwen3", "gpt2"])
@pytest.mark.parametrize("quantize", [None, "q4_0"])
def test_logits_do_not_depend_on_the_batch_or_the_chunks(name, quantize, tmp_path):
    random = np.random.default_rng(0)
    with llm.load(VARIANTS[name](tmp_path), quantize=quantize) as engine:
        runner = engine._runner
    prompts = random.integers(0, 259, (3, 100)).tolist()
    pages = random.permutation(21).reshape(3, 7).tolist()
    alone = [runner.run([Chunk(ids, 0, range(21, 28), 100)]) for ids in prompts]
    done = [0, 0, 0]
    while min(done) < 100:
        order = [i for i in random.permutation(3)[: random.integers(1, 4)] if done[i] < 100]
        parts = [prompts[i][done[i] :][: random.choice([1, 1, 2, 5, 31])] for i in order]
        pairs = list(zip(order, parts, strict=True))
        if pairs:
            found = runner.run([Chunk(ids, done[i], pages[i], len(ids)) for i, ids in pairs])
            expected = [alone[i][done[i] :][: len(ids)] for i, ids in pairs]
            np.testing.assert_array_equal(found, np.concatenate(expected))
        for i, ids in pairs:
            done[i] += len(ids)
    assert runner.forward.stats.misses == 1


@pytest.fixture(params=[None, *LEVELS])
def each_level_of_cpu(request, monkeypatch):
    if request.param:
        if LEVELS[request.param] not in Path("/proc/cpuinfo").read_text().split():
            pytest.skip("this processor cannot run it")
        monkeypatch.setenv("FERVOR_COMPILE_FLAGS", f"--target-cpu={request.param}")
    # A process keeps its programs whatever the flags.
    program_for.cache_clear()
    yield
    program_for.cache_clear()


@pytest.mark.usefixtures("each_level_of_cpu")
@pytest.mark.parametrize("format", Format)
def test_formats_agree_with_the_gguf_package(format):
    random, shape = np.random.default_rng(1), (77, 512)
    kind = gguf.GGMLQuantizationType[format.name]
    if format in (Format.Q4_K, Format.Q6_K):
        # The package cannot quantise to these, but any bytes with finite scales are a block.
        blocks = random.integers(0, 256, (77, 2, gguf.GGML_QUANT_SIZES[kind][1]), np.uint8)
        scales = slice(0, 4) if format is Format.Q4_K else slice(208, 210)
        halves = blocks[..., scales].view(np.float16)
        halves[...] = random.standard_normal(halves.shape) / 500
        stored = Stored(format, shape, blocks.reshape(77, -1))
    else:
        stored = Stored(Format.F32, shape, random.standard_normal(shape, np.float32))
        stored = stored.converted(format)
    weights = gguf.dequantize(stored.data.view(np.uint8), kind)
    matrix = Matrix([stored.rows(slice(0, 20)), stored.rows(slice(20, None))], format)
    rows = fv.compile(matrix.rows)
    np.testing.assert_array_equal(rows(np.arange(77, dtype=np.int32)).to_numpy(), weights)
    with pytest.raises(IndexError):
        rows(np.full(77, 77, np.int32))

    x = random.standard_normal((53, 512), np.float32)
    x[3] = 0
    product = fv.compile(matrix.__call__, dynamic_dims={0: {0: "rows"}})
    whole = product(x).to_numpy()
    assert error_of(whole, x.astype(float) @ weights.T) < 5e-5
    for count in range(1, 10):
        np.testing.assert_array_equal(product(x[-count:]).to_numpy(), whole[-count:])
    x[0, 5] = np.nan
    assert np.isnan(product(x).to_numpy()[0]).all()


def test_conversions_on_load(tmp_path):
    folder = write_llama(tmp_path)
    exact = results(folder)
    for options, format, most in [
        ({"dtype": "float16"}, "F16", 0.005),
        ({"dtype": "bfloat16"}, "BF16", 0.03),
        ({"quantize": "q8_0"}, "Q8_0", 0.06),
        ({"quantize": "q4_0"}, "Q4_0", 0.7),
    ]:
        found = results(folder, **options)
        assert most / 20 < error_of(found, exact) < most
        np.testing.assert_array_equal(results(as_gguf(folder, tmp_path / format, format)), found)


def test_mixed_formats_and_those_without_a_kernel(tmp_path):
    folder = write_llama(tmp_path)
    path = as_gguf(folder, tmp_path / "m.gguf", lambda name: "Q5_0" if "_v" in name else "F16")
    assert 0.01 < error_of(results(path), results(folder)) < 0.2


def test_a_gguf_file_has_its_tokenizer_and_template(tmp_path):
    folder, chat = write_llama(tmp_path), [{"role": "user", "content": "héllo"}]
    with llm.load(folder) as first, llm.load(as_gguf(folder, tmp_path / "m.gguf")) as second:
        assert first.encode_chat(chat) == second.encode_chat(chat)
        assert first.generate("a", seed=3) == second.generate("a", seed=3)


def tokenizer(**settings):
    return text_of({f"tokenizer.ggml.{key}": value for key, value in settings.items()})


@pytest.mark.parametrize(
    ("pre", "ids"),
    [
        ("gpt-2", [256, 256]),
        ("llama-bpe", [0, 256, 49, 50]),
        ("qwen2", b"1212"),
        ("smollm", b"1212"),
    ],
)
def test_pre_tokenizers_split_digits_in_their_own_ways(pre, ids):
    tokens = [*byte_tokens(), "12"]
    text = tokenizer(model="gpt2", pre=pre, tokens=tokens, merges=["1 2"], bos_token_id=0)
    assert text.encode("1212") == list(ids)


def test_sentence_piece_joins_by_score_and_falls_back_to_bytes():
    tokens = [f"<0x{byte:02X}>" for byte in range(256)] + ["<s>", "▁", "a", "b", "▁a", "ab"]
    text = tokenizer(
        model="llama",
        tokens=tokens,
        scores=[0] * 260 + [-2, -1],
        token_type=[6] * 256 + [3] + [1] * 5,
        bos_token_id=256,
    )
    assert text.encode("ab aé") == [256, 257, 261, 260, 0xC3, 0xA9]
    assert text.decode(text.encode("ab aé")) == "ab aé"


def test_embeddings_are_pooled_and_independent(tmp_path):
    folder = write_bert(tmp_path)
    embedder, mean = llm.load(folder), results(folder).mean(axis=0)
    inputs = [PROMPT, *([i] * (7 * i % 128 + 1) for i in range(40))]
    vectors = embedder.embed(inputs)
    np.testing.assert_allclose(vectors[0], mean / np.linalg.norm(mean), atol=1e-6)
    np.testing.assert_array_equal(vectors, [embedder.embed([ids])[0] for ids in inputs])
    assert embedder.embed([]).shape == (0, 32)
    for bad, message in ([], "1 is empty"), ([259], "token 259"), ([0] * 129, "context is 128"):
        with pytest.raises(ValueError, match=message):
            embedder.embed([[1], bad])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model_type": "mamba"}, "architecture 'mamba'"),
        ({"num_hidden_layers": 3}, r"layers\.2\.input_layernorm\.weight is missing"),
        ({"hidden_size": 32}, r"embed_tokens\.weight has the shape \(259, 64\)"),
        ({"vocab_size": "many"}, "vocab_size must be a positive integer"),
        ({"num_key_value_heads": 3}, "cannot share"),
        ({"rope_scaling": {"rope_type": "longrope"}}, "longrope"),
        ({"rope_scaling": {"rope_type": "llama3"}}, "original_max_position_embeddings"),
        ({"hidden_act": "mish"}, "mish"),
    ],
)
def test_bad_settings_are_named(settings, message, tmp_path):
    file = write_llama(tmp_path) / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))
    with pytest.raises(ValueError, match=message):
        llm.load(tmp_path)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_damaged_and_missing_files_are_named(name, tmp_path):
    file = write_llama(tmp_path) / name
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ValueError, match=f"{file.stem}.* is damaged"):
        llm.load(tmp_path)
    file.unlink()
    with pytest.raises(FileNotFoundError, match=name):
        llm.load(tmp_path)


def test_a_cut_gguf_file_is_refused(tmp_path):
    path = as_gguf(write_llama(tmp_path), tmp_path / "m.gguf")
    whole = path.read_bytes()
    for length in [*range(0, 6000, 97), len(whole) - 100]:
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"m\.gguf: the file is damaged"):
            llm.load(path)


@pytest.mark.parametrize(
    "options",
    [{"quantize": "q3"}, {"dtype": "int8"}, {"context": 513}, {"max_batch": 0}, {"cache_bytes": 9}],
)
def test_bad_options_are_named(options, tmp_path):
    with pytest.raises(ValueError, match=next(iter(options))):
        llm.load(write_llama(tmp_path), **options)


def test_a_missing_package_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(ImportError, match=r"pip install 'fervor\[serve\]'"):
        llm.load(write_llama(tmp_path))
