"""`fit` and `best_constant`: check the inputs, search, and report in their units."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lossbook.contract import Array, Loss, Output, inputs, resolve
from lossbook.contract.outputs import as_indices
from lossbook.contract.tables import Encoding
from lossbook.fitting.design import Design
from lossbook.fitting.minimise import minimise
from lossbook.fitting.objective import Objective
from lossbook.fitting.result import Fit
from lossbook.fitting.separation import NoMinimumError

MOST_COLUMNS, MOST_CLASSES, MOST_COEFFICIENTS = 500, 1000, 10_000
_ROUNDING, _UNSHOWN = 1e-14, 1e-9  # As shares of the outputs, and of a residual.
_CERTAIN = 30  # A logit this large stands for the end of its range.


@np.errstate(all="ignore")
def fit(
    loss: Loss,
    X: Any,
    y: ArrayLike,
    *,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    l2: float = 0,
    start: Fit | ArrayLike | None = None,
) -> Fit:
    """Find the linear model with the least mean loss + l2 · ‖w‖².

    The model's output is ``X @ coef + intercept``, passed through a sigmoid if the
    loss takes a ``probability``. Losses shaped like a parabola or a V are solved
    exactly, and others by Newton's method. Unless a loss is certainly convex, it is
    tried from fresh starts until they agree on the lowest minimum.

    Args:
        loss: A built-in loss, a partial of one, or your own function.
        X: A table with one row for each sample, a single column, or None for a
            constant. Text and categorical columns are encoded. For a ``score_gap``,
            give each player a column that holds +1 or −1 for the two sides; the
            intercept is then the first side's advantage, and the players' coefficients
            are shifted to sum to 0.
        y: The targets. For ``class_logits``, class indices or (n, K) distributions.
        intercept: Whether to fit one.
        weights: How much each row counts. A weight of 2 is the same as two copies.
        l2: The penalty on w, the coefficients of the standardised columns. The
            intercept is free. Without an intercept, columns are only scaled.
        start: An earlier fit, or ``[intercept, *coef]``, as the only starting point.

    Raises:
        ValueError: If no single best fit exists: the classes are separable, the
            columns are collinear, or the loss has no slope. Also if it jumps,
            overflows or has too many local minima, or past 500 columns, 1,000 classes
            or 10,000 coefficients.
        RuntimeError: If the search does not converge.

    Examples:
        >>> from lossbook.datasets import load
        >>> from lossbook.losses import absolute
        >>> engel = load("engel")
        >>> fit(absolute, engel[["income"]], engel["food"])
        Fit with absolute: risk 74.72
          intercept   81.48
          income     0.5602
    """
    resolved, l2 = resolve(loss), inputs.as_setting("l2", l2, 0, closed=True)
    inputs.check_same_labels({"X": X, "y": y, "weights": weights})
    y, classes = _as_targets(resolved.output, y)
    output = resolved.output.name
    encoding = Encoding(X, intercept)
    _check_size(len(encoding.names), classes, intercept)
    matrix, y, shares = _weigh_rows(encoding.encode(X, len(y)), y, weights)

    # Adding a number to every player's strength changes no gap, so one is held at 0.
    players = _players(matrix) if output == "score_gap" else []
    held = [] if l2 else players[-1:]
    sources = [name for j, name in enumerate(encoding.sources) if j not in held]
    matrix = np.delete(matrix, held, axis=1) if held else matrix
    design = Design(matrix, sources, shares, bool(intercept), l2)
    objective = Objective(resolved, y, design, classes)
    # The intercept comes first among the values, and then the coefficients.
    values = np.zeros((1 + len(encoding.names), *objective.shape[:-1]))
    free = [j for j in range(not intercept, len(values)) if j - 1 not in held]

    if start is not None:
        start = _as_start(start, values.shape, intercept)
        start[1:][players] -= start[1:][held].sum()
        start = design.point(start[free])
    best = minimise(objective, start)
    values[free] = design.coefficients(best.point.reshape(objective.shape))
    if players:
        values[1:][players] -= values[1:][players].mean()

    # Rounding differs between machines, so neither the risk nor the display shows it.
    unseen = _ROUNDING * abs(best.z).max()
    is_perfect = objective.is_regression and abs(y - best.z).max() <= unseen
    risk = float(shares.dot(objective.losses(y) if is_perfect else best.losses))
    rounding = np.zeros(len(values))
    rounding[free] = (unseen + _UNSHOWN * best.scale * (not is_perfect)) / design.unit
    level, coef = values[0] if classes else float(values[0]), values[1:]
    names = tuple(encoding.names)
    return Fit(coef, level, risk, names, resolved.name, output, encoding, rounding)


def best_constant(loss: Loss, y: ArrayLike, weights: Any = None) -> Any:
    """The one prediction with the least mean loss over all of y.

    Like ``Fit.predict``, it answers on the scale of y: a value, a rate, a probability
    or a class, as a float. With K classes it gives K probabilities. For the logit or
    the log rate itself, use ``fit(loss, None, y).intercept``.

    Examples:
        >>> from lossbook.losses import absolute, poisson, squared
        >>> y = [1, 2, 9]
        >>> [round(best_constant(loss, y), 6) for loss in (squared, absolute, poisson)]
        [4.0, 2.0, 4.0]
    """
    try:
        best = fit(loss, None, y, weights=weights).predict()
    except NoMinimumError:
        # An end of the output's range may still be as good as anything between.
        resolved = resolve(loss)
        low, high = np.clip(resolved.output.allowed[:2], -_CERTAIN, _CERTAIN)
        if resolved.output.targets not in ("real", "class"):
            outputs = np.linspace(low, high, 2 * _CERTAIN)
            risks = [np.average(resolved(y, at), weights=weights) for at in outputs]
            if min(risks) in (risks[0], risks[-1]):
                return float(risks[-1] < risks[0])
        raise
    return best if best.ndim else float(best)


def _as_targets(output: Output, targets: ArrayLike) -> tuple[Array, int]:
    """y, and the number of classes if the model needs a logit for each."""
    y = output.check_targets(targets)
    if output.targets == "class" and y.ndim == 2 and y.shape[1] > 1:
        return inputs.as_distribution("y", y), y.shape[1]
    if y.ndim != 1:
        cure = "Give one target for each row; .ravel() flattens an (n, 1) column."
        raise ValueError(f"y has shape {y.shape}. {cure}")
    if output.targets != "class":
        return y, 0
    classes = int(y.max()) + 1
    y = as_indices(y, classes)
    if classes > len(y) or not np.bincount(y).all():
        absent = np.setdiff1d(np.arange(len(y) + 1), y)[0]
        raise ValueError(f"y has no class {absent}. Number the classes 0, 1, 2, ...")
    return y, classes


def _check_size(columns: int, classes: int, intercept: bool) -> None:
    if not (columns or intercept):
        raise ValueError("There is nothing to fit. Give X a column, or an intercept.")
    for count, most, what in [
        (columns, MOST_COLUMNS, "columns, counting one for each category"),
        (classes, MOST_CLASSES, "classes"),
        (columns * classes, MOST_COEFFICIENTS, "coefficients (columns times classes)"),
    ]:
        if count > most:
            raise ValueError(f"fit takes at most {most:,} {what}, not {count:,}.")


def _weigh_rows(X: Array, y: Array, weights: Any) -> tuple[Array, Array, Array]:
    """X, y and each row's share of the weight."""
    if len(X) != len(y):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)}. Match them.")
    if weights is None:
        return X, y, np.full(len(y), 1 / len(y))
    shares = inputs.as_weights("weights", weights, len(y))
    shares = shares / shares.max()
    # A loss may hold a value for every row, so a row of no weight keeps its place.
    # It becomes a copy of one that counts, and then cannot sway any check.
    rows = np.where(shares > 0, np.arange(len(y)), np.resize(shares.nonzero(), len(y)))
    return X[rows], y[rows], shares / shares.sum()


def _players(X: Array) -> list[int]:
    """The columns of +1, 0 and −1, if they cancel in every row."""
    likely = np.flatnonzero(X[0] == np.sign(X[0]))  # One row rules most columns out.
    signs = [j for j in likely.tolist() if (X[:, j] == np.sign(X[:, j])).all()]
    return [] if len(signs) < 2 or X[:, signs].sum(axis=1).any() else signs


def _as_start(start: Any, shape: tuple[int, ...], intercept: bool) -> Array:
    """An intercept and then the coefficients, in this shape."""
    start = [start.intercept, *start.coef] if isinstance(start, Fit) else start
    values = np.array(inputs.as_numbers("start", start), ndmin=1)
    if not intercept and len(values) < shape[0]:
        values = np.insert(values, 0, 0, axis=0)
    if values.shape != shape:
        cure = "Give an earlier fit to the same columns, or [intercept, *coef]."
        raise ValueError(f"start has shape {values.shape}, not {shape}. {cure}")
    return values
