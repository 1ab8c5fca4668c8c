import os
import subprocess
import sys

import numpy as np
import platformdirs
from hypothesis import given
from hypothesis import strategies as st

from treewright.algorithms.kernels import kernel
from treewright.algorithms.ranking import highest
from treewright.algorithms.tables import KeyIndex


@given(st.sets(st.integers(-(2**63), 2**63 - 1).filter(bool)), st.lists(st.integers(-5, 5)))
def test_key_index_is_a_dict(keys, others):
    numbers = {key: number for number, key in enumerate(keys, 1)}
    asked = [*keys, *others]
    found = KeyIndex(np.array(list(keys), np.int64)).find(np.array(asked, np.int64))
    assert found.tolist() == [numbers.get(key, 0) for key in asked]


def test_sum_rows_skips_unknown_keys():
    table = np.arange(12, dtype=np.float32).reshape(4, 3)
    sums = KeyIndex(np.array([7, 8, 9])).sum_rows(
        table, np.ones(len(table), np.float32), np.array([[7, 0, 9], [5, 0, 0]])
    )
    assert sums.tolist() == [[12, 14, 16], [0] * 3]


def test_kernels_are_compiled_once_and_survive_a_bad_cache(tmp_path):
    program = (
        "import sys, numpy; from treewright.algorithms.ranking import highest;"
        "print(highest(numpy.array([[0, 2]], 'f'), 1)[1], 'numba' in sys.modules)"
    )

    def run(cache):
        environment = os.environ | {"TREEWRIGHT_CACHE": str(cache)}
        done = subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, text=True
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    assert run(tmp_path) == ("[[2.]] True", True)
    assert run(tmp_path) == ("[[2.]] False", False)
    [kept] = tmp_path.iterdir()
    kept.write_bytes(kept.read_bytes()[:-40])
    assert run(tmp_path) == ("[[2.]] True", True)
    assert run(kept / "cannot be made") == ("[[2.]] True", True)


def test_highest_equals_sorting():
    scores = np.random.default_rng(0).integers(9, size=(50, 7)).astype(np.float32)
    for count in 1, 3, 9:
        columns, values = highest(scores, count)
        assert np.array_equal(columns, np.argsort(-scores, kind="stable")[:, :count])
        assert np.array_equal(values, np.take_along_axis(scores, columns, 1))


def test_a_kernel_runs_with_no_home_folder(monkeypatch, caplog):
    def homeless(name):
        raise RuntimeError("no home")

    @kernel
    def count_up(numbers):
        for index in range(len(numbers)):
            numbers[index] = index

    monkeypatch.delenv("TREEWRIGHT_CACHE", raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_dir", homeless)
    count_up(numbers := np.zeros(3, int))
    assert numbers.tolist() == [0, 1, 2]
    assert "TREEWRIGHT_CACHE" in caplog.text
