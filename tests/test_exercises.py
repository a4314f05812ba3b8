from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from lossbook.exercises import Exercise, check

PAIRS = [
    (np.array([1.0, 2.0, 4.0]), np.array([0.0, 2.5, 1.0])),
    (np.array([3.0, -1.0]), np.array([1.0, 1.5])),
]
MEAN_SQUARE = Exercise(
    lambda y, f: np.mean((y - f) ** 2),
    PAIRS,
    {"That is the root.": lambda y, f: np.sqrt(np.mean((y - f) ** 2))},
)
EACH_SQUARE = Exercise(lambda y, f: (y - f) ** 2, PAIRS)
KL = Exercise(
    stats.entropy, [(np.array([0.125, 0.875]), np.array([0.5, 0.5]))], unit="nats"
)
NUMBER = Exercise(0.75, mistakes={"That is the other tail.": 0.25})
BILL = Exercise(1 / 15, decimals=3)
PAIR = Exercise({"sent": 2.875, "wasted": 1.125}, decimals=2)
PULL = Exercise(
    lambda r, delta: np.clip(r, -delta, delta), [(np.array([-5.0, -0.5, 3]), 2.0)]
)


def unwritten(y, f):
    raise NotImplementedError


@pytest.mark.parametrize(
    "answer", [..., None, lambda y, f: ..., lambda y, f: (..., ...), unwritten]
)
def test_a_blank_is_not_attempted(answer):
    verdict = check(MEAN_SQUARE, answer)
    assert (verdict.status, repr(verdict)) == ("blank", "not attempted yet")
    assert not verdict


def test_another_route_to_the_answer_is_correct():
    assert check(MEAN_SQUARE, lambda y, f: (y - f) @ (y - f) / len(y))
    assert check(NUMBER, 3 / 4)


@pytest.mark.parametrize(
    ("exercise", "answer", "words"),
    [
        (MEAN_SQUARE, lambda y, f: np.sum((y - f) ** 2), "sum, but the mean"),
        (MEAN_SQUARE, lambda y, f: -np.mean((y - f) ** 2), "sign"),
        (MEAN_SQUARE, lambda y, f: np.mean((y - f) ** 2) ** 0.5, "the root"),
        (MEAN_SQUARE, lambda y, f: np.mean((y - f) ** 2) / 2, "half"),
        (MEAN_SQUARE, lambda y, f: (y - f) ** 2, "3 numbers, where the answer is one"),
        (MEAN_SQUARE, lambda y, f: None, "returned nothing"),
        (MEAN_SQUARE, lambda y, f: (1, ...), "Value 2 is still blank"),
        (EACH_SQUARE, lambda y, f: ((y - f) ** 2)[:, None], "shape (3, 1)"),
        (MEAN_SQUARE, lambda y, f: "1.5", "Numbers are wanted"),
        (MEAN_SQUARE, lambda y, f: np.nan, "yours gives nan"),
        (MEAN_SQUARE, lambda y, f: 1.0, "[1, 2, 4], [0, 2.5, 1]"),
        (MEAN_SQUARE, 3.4, "function itself"),
        (EACH_SQUARE, lambda y, f: np.mean((y - f) ** 2), "each sample"),
        (KL, lambda p, q: stats.entropy(q, p), "reversed"),
        (KL, lambda p, q: stats.entropy(p, q, base=2), "in bits"),
        (NUMBER, 0.25, "other tail"),
        (NUMBER, np.mean, "a value"),
        (NUMBER, 75, "percentage"),
        (NUMBER, "0.75", "Numbers are wanted"),
        (NUMBER, 0.75 + 1j, "Numbers are wanted"),
        (NUMBER, (0, 75), "2 numbers, where the answer is one number"),
        (BILL, 0.07, "Close: give more digits"),
        (BILL, 0.066, "last digit"),
        (BILL, 0.1, "0.1 is not the answer"),
        (BILL, 0.0625, "0.0625 is not the answer"),
        (Exercise(9 / 11, decimals=3), 0.815, "0.815 is not the answer"),
        (Exercise(9 / 11, decimals=3), 81.8, "percentage"),
        (Exercise(9 / 11, decimals=3), 81.82, "percentage"),
        (Exercise(9 / 11, decimals=3), 81.818, "percentage"),
        (Exercise(9 / 11, decimals=3), 81.5, "81.5 is not the answer"),
        (Exercise([0.25, 3]), [25, 3], "Value 1: That is too large"),
        (PAIR, {"sent": 2.875, "wasted": ...}, "sent: Right.\n  wasted: Still blank"),
        (PAIR, {"wasted": 1.125, "sent": 2}, "sent: 2 is not the answer"),
        (Exercise([2, 3]), [2, 4], "Value 1: Right.\n  Value 2: 4 is not"),
    ],
)
def test_a_wrong_answer_is_told_why(exercise, answer, words):
    verdict = check(exercise, answer)
    assert verdict.status == "wrong"
    assert words in verdict.message


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (BILL, 0.067),
        (BILL, 0.06667),
        (BILL, np.array([1 / 15])),
        (BILL, [[1 / 15]]),
        (BILL, Fraction(1, 15)),
        (BILL, Decimal("0.067")),
        (BILL, np.float32(1 / 15)),
        (PAIR, {"wasted": 1.12, "sent": 2.88}),
        (PAIR, {"sent": 2.87, "wasted": np.array([1.13])}),
        (MEAN_SQUARE, lambda y, f: np.mean((y - f) ** 2, keepdims=True)),
        (EACH_SQUARE, lambda y, f: [(a - b) ** 2 for a, b in zip(y, f, strict=True)]),
    ],
)
def test_a_right_answer_is_accepted_in_any_form(exercise, answer):
    assert check(exercise, answer)


def test_decimals_accept_exactly_what_rounds_right():
    rng = np.random.default_rng(0)
    for exact, decimals in zip(rng.normal(0, 30, 200), range(200), strict=True):
        key, unit = Exercise(exact, decimals=decimals % 4), 10.0 ** -(decimals % 4)
        written = float(f"{exact:.{key.decimals}f}")
        assert check(key, exact) and check(key, written)
        assert not check(key, written + unit) and not check(key, written - unit)


@pytest.mark.parametrize(
    ("exercise", "answer", "false_diagnosis"),
    [
        (PULL, lambda r, delta: np.minimum(r, delta), "reversed"),
        (Exercise(0.6, decimals=2), 0.87, "bits"),
        (NUMBER, 1.5, "twice"),
        (Exercise(np.sum, [([1, 2],)]), lambda y: 2 * np.sum(y), "the mean"),
        (Exercise(np.std, [([1, 2, 6],)]), lambda y: 3 * np.std(y), "the mean"),
        (Exercise(lambda y: (y[0], y[1]), [([1, 2, 6],)]), lambda y: 3, "each sample"),
    ],
)
def test_a_hint_is_given_only_where_it_can_be_true(exercise, answer, false_diagnosis):
    verdict = check(exercise, answer)
    assert verdict.status == "wrong"
    assert false_diagnosis not in verdict.message


def test_a_wrong_number_does_not_reveal_the_right_one():
    assert "0.75" not in check(NUMBER, 0.6).message


def test_an_exception_is_reported_with_its_line():
    def inner(y, f):
        return y.mean_square(f)

    def faulty(y, f):
        return inner(y, f)

    verdict = check(MEAN_SQUARE, faulty)
    assert verdict.status == "error"
    assert "AttributeError" in verdict.message
    assert "return y.mean_square(f)" in verdict.message


def test_an_answer_that_works_in_place_leaves_the_cases_whole():
    def in_place(y, f):
        y -= f
        return np.mean(y**2)

    assert check(MEAN_SQUARE, in_place)
    assert PAIRS[0][0].tolist() == [1, 2, 4]


def test_tiny_values_count_when_the_key_says_so():
    assert not check(Exercise(1e-20, atol=0), 0.0)


def test_misuse_is_refused():
    with pytest.raises(ValueError, match="needs cases"):
        Exercise(np.mean)
    with pytest.raises(TypeError, match="tuple"):
        Exercise(np.mean, [[1, 2]])
    with pytest.raises(TypeError, match="exercise first"):
        check(np.mean, NUMBER)
