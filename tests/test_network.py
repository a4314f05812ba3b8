from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats

import lossbook as lb
from lossbook.network import Network, slopes_of, train

RNG = np.random.default_rng(0)
X = RNG.normal(size=(20, 3))


def gaussian(y, outputs):
    return -stats.norm.logpdf(y, outputs[:, 0], np.exp(outputs[:, 1]))


@pytest.mark.parametrize(
    ("loss", "outputs", "y", "value"),
    [
        (lb.squared, 1, X[:, 0], lb.squared),
        (lb.squared, 2, X[:, :2], lambda y, z: lb.squared(y, z).sum(axis=1)),
        (gaussian, 2, X[:, 0], gaussian),
        (lb.brier, 1, X[:, 0] > 0, lambda y, z: (y - stats.logistic.cdf(z)) ** 2),
        (
            lb.softmax_cross_entropy,
            3,
            X.argmax(axis=1),
            lambda y, z: lb.softmax_cross_entropy(y, class_logits=z),
        ),
    ],
)
def test_backpropagation_gives_the_gradient_of_the_mean_loss(loss, outputs, y, value):
    network = Network(3, 5, 4, outputs)
    values = network.forward(X)
    gradients = network.backward(values, slopes_of(loss, y, values[-1]))
    for parameter, gradient in zip(network.parameters, gradients, strict=True):
        start = parameter.copy()

        def risk(flat, parameter=parameter):
            parameter.flat = flat
            return value(y, network(X)).mean()

        expected = optimize.approx_fprime(start.ravel(), risk)
        parameter[...] = start
        assert gradient.ravel() == pytest.approx(expected, abs=1e-5)


def test_a_readers_own_loss_teaches_its_quantile():
    def too_low_is_worse(y, prediction):
        return np.maximum(3 * (y - prediction), prediction - y)

    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, 4000)
    network = Network(1, 8, 1)
    train(network, too_low_is_worse, x, x**2 + rng.normal(0, 0.3, 4000), rate=0.05)
    grid = np.linspace(-0.8, 0.8, 9)
    assert network(grid) == pytest.approx(stats.norm.ppf(0.75, grid**2, 0.3), abs=0.06)


def test_a_loss_on_outputs_can_index_with_its_labels():
    def by_hand(y, outputs):
        return -np.log(lb.softmax(outputs)[np.arange(len(y)), y])

    ours, built_in = Network(3, 4, 3), Network(3, 4, 3)
    train(ours, by_hand, X, X.argmax(axis=1), steps=20)
    train(built_in, lb.softmax_cross_entropy, X, X.argmax(axis=1), steps=20)
    assert ours(X) == pytest.approx(built_in(X), abs=1e-6)


def contrastive(y, outputs):
    return -np.log(np.diag(lb.softmax(y @ outputs.T)))


def test_training_is_repeatable_and_keeps_copies():
    first, second = Network(3, 4, 1), Network(3, 4, 1)
    untrained = first(X)
    copies = train(first, lb.squared, X, X[:, 0], steps=20, keep=[0, 5, 20])
    train(second, lb.squared, X, X[:, 0], steps=20)
    assert list(copies) == [0, 5, 20]
    assert (copies[0](X) == untrained).all()
    assert (copies[20](X) == second(X)).all()
    assert (copies[5](X) != second(X)).all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (partial(Network, 3), "each layer's size"),
        (partial(Network(2, 1), X), "takes 2 columns, but x has 3"),
        (partial(train, Network(3, 1), lb.squared, X, [1, 2]), "y has 2"),
        (partial(train, Network(3, 2), lb.squared, X, X[:, 0]), "shape"),
        (partial(train, Network(3, 1), lb.squared, X * np.nan, X[:, 0]), "missing"),
        (
            partial(train, Network(3, 2), lambda y, outputs: outputs.sum(), X, X),
            "whole batch",
        ),
        (partial(train, Network(3, 3), contrastive, X, X), "other rows"),
        (partial(train, Network(3, 2), lambda y, z: z[:, 0], X, X), r"\(y, outputs\)"),
        (partial(train, Network(3, 2), lambda outputs, y: y, X, X), r"\(y, outputs\)"),
        (
            partial(train, Network(3, 1), lb.softmax_cross_entropy, X, X[:, 0] > 0),
            "only one class",
        ),
        (partial(train, Network(3, 3), lb.squared, X, X, rate=-1), "above zero"),
        (partial(train, Network(3, 3), lb.squared, X, X, batch=0), "above zero"),
    ],
)
def test_misuse_names_its_cause(call, words):
    with pytest.raises(ValueError, match=words):
        call()
