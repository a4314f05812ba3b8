"""Calling an unknown loss, with y written as it expects."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from lossbook.calculus import vet
from lossbook.contract import Array, Loss, resolve
from lossbook.explanation.evidence import TOLERANCE, common_ratio, spread

MOST_CLASSES = 30


class Labels(Enum):
    """How a loss on two classes writes y, with the advice that this calls for."""

    PLAIN = ""
    SIGNED = "It expects labels of -1 and +1: to fit it, write 2*y - 1 for y. "
    WINNER_FIRST = "It takes the first to win: to fit it, flip the gap by y. "


class Bench:
    """A loss that can be called on any arrays that broadcast, without checks."""

    refusal: Exception | None = None  # The first error that the loss raised.

    def __init__(self, loss: Loss) -> None:
        given = resolve(loss)  # It gets copies, in case it works in place.
        self.loss = replace(
            given, formula=lambda y, z: given.formula(y.copy(), z.copy())
        )
        self.output = self.loss.output.name
        self.multiclass = self.loss.output.targets == "class"
        y, at = self._accepted_batch()
        self.precision = vet(self.loss, y, at)
        count = at.shape[1] if self.multiclass else 2
        self.classes = 3 if count > MOST_CLASSES else count  # Then any number will do.
        self.one_hot, self.labels = y.ndim == 2, Labels.PLAIN
        if self.output in ("score", "logit", "score_gap"):
            self.labels = self._find_labels()

    def __call__(self, y: ArrayLike, at: ArrayLike) -> Array:
        """The loss. It is given flat arrays, as it is in a fit."""
        at = np.asarray(at)
        row = at.shape[-1:] if self.multiclass else ()
        shape = np.broadcast_shapes(np.shape(y), at.shape[: at.ndim - len(row)])
        at = np.broadcast_to(at, shape + row).reshape(-1, *row)
        y = np.broadcast_to(y, shape).ravel().astype(int if row else at.dtype)
        y = np.eye(self.classes)[y] if self.one_hot else y
        y = 2 * y - 1 if self.labels is Labels.SIGNED else y
        at = (2 * y - 1) * at if self.labels is Labels.WINNER_FIRST else at
        return self._where_defined(y, at).reshape(shape)

    def _where_defined(self, y: Array, at: Array) -> Array:
        """The loss, or NaN for the rows that it refuses."""
        if (values := self._attempt(y, at)) is not None:
            return values
        rows, half = {0, len(y) // 2, len(y) - 1}, len(y) // 2
        if all(self._attempt(y[[row]], at[[row]]) is None for row in rows):
            return np.full(len(y), np.nan)
        first = self._where_defined(y[:half], at[:half])
        return np.append(first, self._where_defined(y[half:], at[half:]))

    def _attempt(self, y: Array, at: Array) -> Array | None:
        try:
            return self.loss.unchecked(y, at)
        except Exception as error:  # It may check its input, or index past a class.
            self.refusal = self.refusal or error
            return None

    def _batches(self) -> Iterator[tuple[Array, Array]]:
        """Ordinary inputs, of which one suits any loss. The most classes come first."""
        if not self.multiclass:
            yield from ((np.full(7, y), np.linspace(0.2, 0.8, 7)) for y in (1.0, 0.5))
            return
        for count in range(MOST_CLASSES + 1, 1, -1):
            y = np.arange(2 * count + 1) % count
            logits = np.sin(np.arange(len(y) * count)).reshape(-1, count)
            yield from ((y, logits), (np.eye(count)[y], logits))

    def _accepted_batch(self) -> tuple[Array, Array]:
        for y, at in self._batches():
            if self._attempt(y, at) is not None:
                return y, at
        raise ValueError(
            f"{self.refusal}\n\nTo be explained, {self.loss.name} must take whole "
            "arrays of any length (use np, not math), with one output or up to "
            f"{MOST_CLASSES} class logits a row. Fix any other with functools.partial."
        ) from self.refusal

    def _find_labels(self) -> Labels:
        scores = np.linspace(-3, 3, 12)
        minus, zero, one = self([[-1], [0], [1]], scores)
        if self.output == "score_gap" and (zero == one).all():
            return Labels.WINNER_FIRST
        # With ±1, y = 0 favours neither sign, and y = -1 wants a low score. That can
        # also come of carrying a formula for 0 and 1 on, but then y = 1 is no mirror.
        is_neutral = not spread(zero - zero[::-1]) > TOLERANCE * spread(one)
        is_carried_on = not spread(minus + one - 2 * zero) > TOLERANCE * spread(one)
        is_mirrored = common_ratio(np.diff(minus[::-1]) / np.diff(one))
        has_own_curve = minus[0] < minus[-1] and not is_carried_on
        is_signed = is_neutral and (is_mirrored or has_own_curve)
        return Labels.SIGNED if is_signed else Labels.PLAIN
