"""The architectures, by the `model_type` of their settings."""

from collections.abc import Callable

from fervor._src.llm.checkpoint import Checkpoint
from fervor._src.llm.models.bert import Bert
from fervor._src.llm.models.gpt2 import GPT2
from fervor._src.llm.models.llama import Llama
from fervor._src.llm.models.model import Model
from fervor._src.llm.models.qwen import Qwen2, Qwen3

ARCHITECTURES: dict[str, Callable[[Checkpoint], Model]] = {
    "bert": Bert,
    "gpt2": GPT2,
    "llama": Llama,
    "mistral": Llama,
    "qwen2": Qwen2,
    "qwen3": Qwen3,
}
