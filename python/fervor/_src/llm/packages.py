"""The optional packages, which are imported when they are first needed."""

from __future__ import annotations

import importlib
from typing import Any


def require(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise ImportError(f"language models need {package}: pip install 'fervor[serve]'") from error
