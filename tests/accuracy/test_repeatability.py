"""The same answer again, on any number of threads, and after a fork."""

import multiprocessing
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import eckart

FRESH_PROCESS = """
import pickle, sys
from accuracy.test_repeatability import answers
sys.stdout.buffer.write(pickle.dumps(answers()))
"""


def answers():
    """One result from each kind of parallel pass."""
    rng = np.random.default_rng(0)
    tall = rng.standard_normal((40_000, 30)) / np.arange(1, 31)
    steep = tall**5 @ np.tri(30).T
    square = rng.standard_normal((1_200, 1_200)) / np.arange(1, 1_201)
    sparse = sp.csr_array(square * (rng.random(square.shape) < 0.2))
    models = [eckart.PCA(4).fit(x) for x in (tall, tall.T, square, sparse)]
    fits = [eckart.LinearRegression().fit(x, steep[:, 3]) for x in (tall, steep)]
    return [model.components_ for model in models] + [fits[0].coef_, fits[1].predict(steep)]


@pytest.fixture(scope="module")
def expected():
    return answers()


def test_the_same_call_gives_the_same_bits(expected):
    for again, first in zip(answers(), expected, strict=True):
        assert_array_equal(again, first)


@pytest.mark.parametrize("threads", [1, 5])
def test_another_thread_count_gives_the_same_answer(expected, threads):
    path = os.pathsep.join(sys.path)
    variables = dict(os.environ, RAYON_NUM_THREADS=str(threads), PYTHONPATH=path)
    output = subprocess.check_output([sys.executable, "-c", FRESH_PROCESS], env=variables)
    for other, first in zip(pickle.loads(output), expected, strict=True):
        assert_allclose(other, first, atol=1e-7)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_goes_on_computing(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        in_child = pool.apply_async(answers).get(timeout=120)
    for other, first in zip(in_child, expected, strict=True):
        assert_array_equal(other, first)
