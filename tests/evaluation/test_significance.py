import pytest

from leastcost import InputError
from leastcost.evaluation import WinTieLoss, corrected_t_test, holm, plain_t_test, sign_test

TENFOLD = [0.02, 0.01, 0.03, -0.01, 0.02, 0, 0.04, 0.01, 0.02, 0.01]


def test_the_worked_t_tests():
    plain, corrected = plain_t_test(TENFOLD), corrected_t_test(TENFOLD, 1 / 9)
    assert (plain.t, plain.p_value) == pytest.approx((3.3085, 0.0091), abs=5e-5)
    assert (corrected.t, corrected.p_value) == pytest.approx((2.2770, 0.0488), abs=5e-5)


def test_differences_that_do_not_vary():
    assert plain_t_test([0, 0, 0]).p_value == 1
    assert plain_t_test([0.1, 0.1, 0.1]).p_value == 0
    with pytest.raises(InputError, match="at least 2"):
        plain_t_test([1])


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_the_sign_test():
    assert sign_test(8, 2) == sign_test(2, 8) == pytest.approx(0.1094, abs=5e-5)
    assert sign_test(0, 0) == sign_test(3, 3) == 1


def test_win_tie_loss():
    assert str(WinTieLoss.of(["cheaper", "dearer", "cheaper"])) == "2-0-1"
