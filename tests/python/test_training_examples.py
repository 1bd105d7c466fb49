"""The training examples, and the code in the guide."""

import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(ROOT / f"examples/{name}.py", run_name="__main__")
        assert (tmp_path / f"{name}_loss.png").read_bytes().startswith(b"\x89PNG")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    return run


@pytest.mark.parametrize("name", ["digits_mlp", "digits_cnn"])
def test_digits(run, name):
    output = run(name, "--steps", "400")
    assert float(re.search(r"accuracy: (.*)%", output)[1]) > 97


def test_the_transformer_learns_a_sentence_and_resumes(run, tmp_path):
    (tmp_path / "text").write_text("the quick brown fox jumps over the lazy dog. " * 20)
    for _ in range(2):
        output = run("char_transformer", "--text=text", "--steps=40", "--checkpoint=saved")
    assert float(re.search(r"loss after 80 steps: (.*)", output)[1]) < 0.3
    assert "quick brown fox" in output


def test_the_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/training.md").read_text(), re.S):
        exec(code, names)
    assert names["loss"].item() < 0.1 and names["epoch"] == 3
    assert names["step"].stats.misses == names["pure_step"].stats.misses == 1
