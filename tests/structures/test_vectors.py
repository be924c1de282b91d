import numba
import numpy as np

from gramzoo.structures.vectors import WIDTH, exp, load, log, store


@numba.njit
def exp_and_log(table):
    for column in range(0, table.shape[1], WIDTH):
        store(table, 0, column, exp(load(table, 0, column)))
        store(table, 1, column, log(load(table, 1, column)))


def test_exp_and_log_equal_numpys():
    exponents = np.concatenate([np.linspace(-700, 700, 4000), np.linspace(-1, 1, 3999), [-np.inf]])
    table = np.array([exponents, np.exp(exponents)])
    exp_and_log(table)
    np.testing.assert_allclose(table[0], np.exp(exponents), rtol=1e-12)
    np.testing.assert_allclose(table[1], exponents, rtol=1e-15, atol=5e-16)
