import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=0, help="the first random graph")
    parser.addoption("--count", type=int, default=100, help="how many random graphs to compare")
    parser.addoption("--all-nodes", action="store_true", help="run all the node tests of ONNX")


def pytest_generate_tests(metafunc):
    if "graph_seed" in metafunc.fixturenames:
        first, count = metafunc.config.getoption("seed"), metafunc.config.getoption("count")
        metafunc.parametrize("graph_seed", range(first, first + count))


@pytest.fixture(autouse=True)
def quiet_numpy():
    """The references overflow and divide by zero on purpose."""
    with np.errstate(all="ignore"):
        yield
