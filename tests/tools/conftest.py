from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def fervor():
    return str(Path(__file__).resolve().parents[2] / "build/bin/fervor")
