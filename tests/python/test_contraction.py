"""`einsum` and `tensordot`, against NumPy's."""

import numpy as np
import pytest
from checks import assert_same, check_derivatives, sample

import fervor as fv

CASES = {
    "ij,jk": [(3, 4), (4, 5)],
    "ba": [(3, 4)],
    "ii": [(4, 4)],
    "iji->ji": [(3, 2, 3)],
    "iii,i->": [(3, 3, 3), (3,)],
    "i,j->ji": [(3,), (4,)],
    ",i->i": [(), (3,)],
    "bqhd,bkhd->bhqk": [(2, 3, 4, 5), (2, 6, 4, 5)],
    "...ij,...jk->...ki": [(2, 1, 3, 4), (5, 4, 2)],
    "a...b,b...": [(2, 3, 4), (4, 1)],
    "ij,ij->i": [(3, 1), (3, 4)],
    "ab,bc,cd,de,ef,fg,z->ga": [(2, 3), (3, 4), (4, 2), (2, 3), (3, 2), (2, 3), (2,)],
    "ij,jk->ik": [(3, 0), (0, 2)],
}


@pytest.mark.parametrize("dtype", [fv.float64, fv.int32])
def test_einsum(dtype):
    arrays = {text: [sample(shape, dtype) for shape in shapes] for text, shapes in CASES.items()}
    results = fv.compile(lambda all: {text: fv.einsum(text, *all[text]) for text in all})(arrays)
    for text, actual in results.items():
        assert_same(actual, np.einsum(text, *arrays[text]), slack=10, label=text)


def test_lists_of_axes_and_tensordot():
    a, b = sample((3, 4, 5)), sample((4, 5, 3))
    lists = a, [0, ..., 1], b, [2, 1, 0], [..., 2]
    assert_same(fv.einsum(*lists), np.einsum(*lists), slack=5)
    for axes in 0, 2, (0, -1), ([2, 0], [1, 2]):
        assert_same(fv.tensordot(a, b, axes), np.tensordot(a, b, axes), slack=5)


def test_the_cheap_product_comes_first():
    chain = fv.trace(lambda *xs: fv.einsum("ab,bc,c->a", *xs), *map(sample, [(7, 8), (8, 9), (9,)]))
    assert str(chain).count("[7, 9]") == 0 < str(chain).count("matmul")


def test_transforms():
    def function(a, b):
        return [fv.vmap(lambda a: fv.einsum("ii,ij,jk->k", a, a, b))(a)]

    primals = [sample((2, 3, 3), fv.float64), sample((3, 2), fv.float64)]
    check_derivatives(function, primals, wrap=fv.compile)
    gram = fv.compile(lambda x: fv.einsum("ni,mi,nj->mj", x, x, x), dynamic_dims={0: {0: "n"}})
    for x in sample((4, 3)), sample((9, 3)):
        assert_same(gram(x), x @ x.T @ x, slack=10)
    assert gram.stats.misses == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ij", "names 1 operands, but got 2"),
        ("i,jk", "does not name the axes"),
        ("ij,ij", "do not broadcast"),
        ("ii,jk", "differ in size"),
        ("ij,jk->z", "must appear once"),
        ("i1,jk", "not made of letters"),
    ],
)
def test_bad_subscripts(text, message):
    with pytest.raises(ValueError, match=message):
        fv.einsum(text, sample((2, 3)), sample((3, 4)))
