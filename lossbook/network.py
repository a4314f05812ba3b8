"""The small neural network of chapter 13, for the chapters that follow it.

It asks a loss only for its slope, so any loss can train it.
"""

import copy
import inspect
import itertools
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lossbook.calculus import derivatives, slope, vet
from lossbook.contract import Array, Loss, as_numbers, resolve
from lossbook.information import sigmoid

_NUDGE = 1e-5  # Raw outputs are of order 1.


class Network:
    """Layers of the given sizes, from the inputs to the outputs, with tanh between.

    Call it on a table with one row for each sample. It gives one row of raw outputs
    for each, or one number for each if the last size is 1.

    Examples:
        >>> Network(2, 16, 3)(np.ones((5, 2))).shape
        (5, 3)
    """

    def __init__(self, *sizes: int, seed: int = 0) -> None:
        if len(sizes) < 2 or min(sizes) < 1:
            raise ValueError("Give each layer's size, as in Network(64, 128, 10).")
        rng = np.random.default_rng(seed)
        # At this spread a unit's sum starts about as large as one of its inputs.
        self.weights = [
            rng.normal(0, inputs**-0.5, (inputs, outputs))
            for inputs, outputs in itertools.pairwise(sizes)
        ]
        self.biases = [np.zeros(size) for size in sizes[1:]]

    @property
    def parameters(self) -> list[Array]:
        """Every layer's weights, and then every layer's biases."""
        return self.weights + self.biases

    def __call__(self, x: ArrayLike) -> Array:
        return self.forward(x)[-1]

    def forward(self, x: ArrayLike) -> list[Array]:
        """The values in every layer, from the inputs to the outputs."""
        x = np.atleast_1d(as_numbers("x", x))
        values = [x.reshape(len(x), -1)]
        if (given := values[0].shape[1]) != (wanted := len(self.weights[0])):
            raise ValueError(f"The network takes {wanted} columns, but x has {given}.")
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values.append(np.tanh(values[-1] @ weights + biases))
        outputs = values[-1] @ self.weights[-1] + self.biases[-1]
        return [*values, outputs[:, 0] if outputs.shape[1] == 1 else outputs]

    def backward(self, values: list[Array], slopes: Array) -> list[Array]:
        """The gradient of the mean loss in each of the `parameters`.

        Args:
            values: What `forward` gave for a batch.
            slopes: The slope of each row's loss in each of its outputs.
        """
        slopes = slopes.reshape(len(slopes), -1) / len(slopes)
        for_weights: list[Array] = []
        for_biases: list[Array] = []
        for layer in reversed(range(len(self.weights))):
            below = values[layer]
            for_weights.insert(0, below.T @ slopes)
            for_biases.insert(0, slopes.sum(axis=0))
            if layer > 0:  # The slope of tanh is 1 − tanh².
                slopes = slopes @ self.weights[layer].T * (1 - below**2)
        return for_weights + for_biases


class Adam:
    """Gradient descent in which each parameter has a step size of its own.

    It keeps running means of each gradient and of its square, and steps by the first
    over the root of the second (Kingma and Ba, 2015), with the usual constants.
    """

    def __init__(self, parameters: list[Array]) -> None:
        self.parameters = parameters
        self.means = [np.zeros_like(parameter) for parameter in parameters]
        self.squares = [np.zeros_like(parameter) for parameter in parameters]
        self.steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        """Move the parameters, in place, by about `rate` at most."""
        self.steps += 1
        # Both means start at zero. Dividing by these makes up for that.
        mean_share, square_share = 1 - 0.9**self.steps, 1 - 0.999**self.steps
        for parameter, gradient, mean, square in zip(
            self.parameters, gradients, self.means, self.squares, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            size = np.sqrt(square / square_share) + 1e-8
            parameter -= rate / mean_share * mean / size


@np.errstate(all="ignore")
def slopes_of(loss: Loss, y: Array, outputs: Array) -> Array:
    """The slope of each row's loss in each of the network's raw outputs."""
    table = outputs.reshape(len(y), -1)
    if callable(loss) and list(inspect.signature(loss).parameters)[1:2] == ["outputs"]:
        # Like class logits, these share one loss, and are nudged a column at a time.
        shared = resolve(loss, "class_logits")
        shared.check_result(shared.unchecked(y, table), table)
        vet(shared, y, table)
        return derivatives(shared, y, table, _NUDGE)[0]
    try:
        reads = resolve(loss).output.name
    except ValueError as error:
        error.add_note("To read several outputs together, write my_loss(y, outputs).")
        raise
    if reads == "probability":
        q = sigmoid(outputs)
        return slope(loss, y, q) * q * (1 - q)
    return slope(loss, y, table if reads == "class_logits" else outputs)


# On products this small, threads mostly wait for each other, above all on shared cores.
@threadpool_limits.wrap(limits=1)
def train(
    network: Network,
    loss: Loss,
    x: ArrayLike,
    y: ArrayLike,
    *,
    steps: int = 2000,
    batch: int = 64,
    rate: float = 0.01,
    seed: int = 0,
    keep: Collection[int] = (),
) -> dict[int, Network]:
    """Train a network in place, by Adam on random mini-batches.

    The loss is any that :func:`~lossbook.slope` takes. One on a ``probability`` gets
    the sigmoid of the output. One that reads several outputs together, such as a mean
    and a log spread, calls its second parameter ``outputs``, and gets them as columns.
    No row's loss may depend on another row's outputs.

    Centre and scale `x`, and a measured `y`, to be of order 1: a step moves each
    parameter by about `rate`, so raw grams are out of reach.

    The learning rate falls from `rate` to zero in a straight line. The result holds a
    copy of the network after each number of steps in `keep`.

    Examples:
        >>> from lossbook.losses import squared
        >>> x, network = np.linspace(-1, 1, 50), Network(1, 8, 1)
        >>> _ = train(network, squared, x, x**2, steps=500, rate=0.05)
        >>> network([-0.7, 0.3]).round(1)
        array([0.5, 0.1])
    """
    if min(steps, batch) < 1 or not rate > 0:
        raise ValueError("steps, batch and rate must all be above zero.")
    has_whole_numbers = np.asarray(y).dtype.kind in "iu"
    x, y = as_numbers("x", x), as_numbers("y", y)
    if has_whole_numbers:  # So that a loss can index with its labels.
        y = y.astype(int)
    if len(x) != len(y):
        raise ValueError(f"x has {len(x)} rows, but y has {len(y)}.")
    rng, adam = np.random.default_rng(seed), Adam(network.parameters)
    copies = {0: copy.deepcopy(network)} if 0 in keep else {}
    for step in range(steps):
        rows = rng.integers(len(x), size=batch)
        values = network.forward(x[rows])
        slopes = slopes_of(loss, y[rows], values[-1])
        if not np.isfinite(slopes).all():
            raise ValueError(f"The loss has no finite slope at step {step + 1}.")
        adam.step(network.backward(values, slopes), rate * (1 - step / steps))
        if step + 1 in keep:
            copies[step + 1] = copy.deepcopy(network)
    return copies
