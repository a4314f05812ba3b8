import functools

import numpy as np
import pytest

import lossbook as lb
from lossbook.calculus import vet
from lossbook.contract import resolve


@pytest.mark.parametrize(
    ("loss", "name", "output", "value"),
    [
        (lb.squared, "squared", "prediction", 4),
        (functools.partial(lb.huber, delta=2), "huber(delta=2)", "prediction", 2),
        (lb.weighted(lb.hinge, [1, 3]), "weighted(hinge, [1, 3])", "score", 6),
        (lambda y, logit: y - logit, "loss", "logit", 2),
        (lambda truth, *, log_mean: truth > log_mean, "loss", "log_mean", 1),
    ],
)
def test_every_form_of_loss_resolves(loss, name, output, value):
    resolved = resolve(loss)
    assert (resolved.name, resolved.output.name) == (name, output)
    assert resolved.unchecked(np.ones(1), -np.ones(1)) == resolved(1, -1) == value


def test_a_wrapper_is_not_mistaken_for_what_it_wraps():
    @functools.wraps(lb.squared)
    def doubled(y, prediction):
        return 2 * lb.squared(y, prediction)

    assert resolve(doubled)(3, 0) == 18
    assert resolve(doubled).derivatives is None


def test_any_parameter_names_will_do_once_the_output_is_named():
    @lb.loss(output="logit")
    def gap(y_true, y_pred, power=2):
        return (y_true - y_pred) ** power

    assert gap(1, 3) == gap(1, y_pred=3) == gap(1, logit=3) == 4
    assert resolve(functools.partial(gap, power=4)).output.name == "logit"
    assert lb.weighted(gap, [1, 3])(1, logit=3) == 12
    plain = lb.loss(lambda a, b: abs(a - b), output="prediction")
    assert lb.best_constant(plain, [1, 2, 9]) == 2


@pytest.mark.parametrize(
    ("function", "output", "fault"),
    [
        (lambda y_true, y_pred: y_true, None, "'y_pred'"),
        (lambda y_true, y_pred: y_true, "y_pred", "output='y_pred'"),
        (lambda y_pred, y_true: y_true, "logit", "'y_pred' before 'y_true'"),
        (lambda logit, y: y, "logit", "'logit' before 'y'"),
    ],
)
def test_neither_the_output_nor_the_order_is_guessed(function, output, fault):
    with pytest.raises(ValueError, match=rf"(?s){fault}.*output=.*f\(z, y\)"):
        lb.loss(function, output=output)


@pytest.mark.parametrize(
    ("loss", "kind"),
    [
        (lb.huber, np.float64),
        (lambda y, prediction: y > prediction, np.float64),
        (lambda y, prediction: 1e6 + abs(y - prediction), np.float64),
        (lambda y, prediction: np.float32(y - prediction) ** 2, np.float32),
        (lambda y, prediction: (y - np.float32(prediction)) ** 2, np.float32),
    ],
)
def test_the_precision_is_that_of_the_arithmetic(loss, kind):
    y, at = np.random.default_rng(0).normal(size=(2, 9))
    assert vet(resolve(loss), y, at) == np.finfo(kind).eps


@pytest.mark.parametrize(
    ("loss", "fault"),
    [
        (lambda y, y_hat: y - y_hat, "calls its second parameter 'y_hat'"),
        (lambda residual: residual, "no second parameter"),
        (
            lambda y, prediction: np.mean(y - prediction),
            "one number for the whole batch",
        ),
        (lambda y, prediction: np.outer(y, prediction), r"returns shape \(3, 3\)"),
        (lambda y, prediction: np.sqrt(-y), "returns NaN"),
        (lambda y, prediction: None, "does not return real numbers"),
        (lambda y, prediction: max(y - prediction, 0), "np.maximum"),
    ],
)
@pytest.mark.parametrize(
    "use",
    [
        lambda loss: lb.loss(loss)([1, 2, 4], 0),
        lambda loss: lb.slope(loss, [1, 2, 4], 0),
        lambda loss: lb.best_constant(loss, [1, 2, 4]),
    ],
    ids=["call", "slope", "fit"],
)
def test_a_function_that_is_no_loss_is_shown_how_to_be_one(use, loss, fault):
    with pytest.raises(ValueError, match=f"(?s){fault}.*def my_loss"):
        use(loss)


def test_a_probability_cannot_be_passed_as_a_logit_by_accident():
    with pytest.raises(TypeError, match=r"binary_cross_entropy\(y, logit=...\)"):
        lb.binary_cross_entropy([1], [0.9])
    with pytest.raises(TypeError, match="logit="):
        lb.binary_cross_entropy([1], probability=[0.9])


def test_the_decorator_keeps_the_signature_and_adds_the_checks():
    @lb.loss
    def power(truth, probability, exponent=2):
        return abs(truth - probability) ** exponent

    assert power(1, 0.5, 3) == power(probability=0.5, truth=1, exponent=3) == 0.125
    with pytest.raises(ValueError, match="probability must be at most 1"):
        power(1, 2)


def test_no_loss_can_change_its_inputs():
    def careless(y, prediction):
        prediction -= y
        return prediction**2

    values = np.ones(2)
    for use in lb.loss(careless), functools.partial(lb.fit, careless):
        with pytest.raises(ValueError, match="read-only"):
            use([1, 2], values)
    assert values.tolist() == [1, 1]
    assert values.flags.writeable
