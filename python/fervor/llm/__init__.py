"""Language models: `load` gives an `Engine` that generates text, or an `Embedder`."""

from fervor._src.llm.embedder import Embedder
from fervor._src.llm.engine import Engine
from fervor._src.llm.loading import load
from fervor._src.llm.requests import Piece, QueueFull, Request
from fervor._src.llm.sampling import Sampling

__all__ = ["Embedder", "Engine", "Piece", "QueueFull", "Request", "Sampling", "load"]
