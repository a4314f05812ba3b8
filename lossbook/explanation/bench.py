"""Calling an unknown loss, with y written as it expects."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lossbook.calculus import vet
from lossbook.contract import Array, Loss, resolve
from lossbook.explanation.evidence import TOLERANCE

MOST_CLASSES = 30
_ONE_OUTPUT = np.ones(7), np.linspace(0.2, 0.8, 7)  # A batch that suits any such loss.


class Bench:
    """A loss that can be called on any arrays that broadcast, without checks."""

    refusal: Exception | None = None  # The first error that the loss raised.
    signed = winner_first = False  # It wants labels of ±1, or takes the first to win.

    def __init__(self, loss: Loss) -> None:
        given = resolve(loss)  # It gets copies, in case it works in place.
        self.loss = replace(
            given, formula=lambda y, z: given.formula(y.copy(), z.copy())
        )
        self.output = self.loss.output.name
        self.multiclass = self.loss.output.targets == "class"
        y, at = self._accepted_batch()
        self.precision, self.one_hot = vet(self.loss, y, at), y.ndim == 2
        count = at.shape[1] if self.multiclass else 2
        self.classes = 3 if count > MOST_CLASSES else count  # Then any number will do.
        if self.output in ("score", "logit", "score_gap"):
            self._find_labels()

    def __call__(self, y: ArrayLike, at: ArrayLike) -> Array:
        """The loss. It is given flat arrays, as it is in a fit."""
        at = np.asarray(at)
        row = at.shape[-1:] if self.multiclass else ()
        shape = np.broadcast_shapes(np.shape(y), self.loss.output.samples(at))
        at = np.broadcast_to(at, shape + row).reshape(-1, *row)
        y = np.broadcast_to(y, shape).ravel().astype(int if row else at.dtype)
        y = np.eye(self.classes)[y] if self.one_hot else y
        y = 2 * y - 1 if self.signed else y
        at = (2 * y - 1) * at if self.winner_first else at
        return self._where_defined(y, at).reshape(shape)

    def _where_defined(self, y: Array, at: Array) -> Array:
        """The loss, or NaN for the rows that it refuses."""
        if (values := self._attempt(y, at)) is not None:
            return values
        half = len(y) // 2
        if all(self._attempt(y[[row]], at[[row]]) is None for row in (0, half, -1)):
            return np.full(len(y), np.nan)
        first = self._where_defined(y[:half], at[:half])
        return np.append(first, self._where_defined(y[half:], at[half:]))

    def _attempt(self, y: Array, at: Array) -> Array | None:
        try:
            return self.loss.unchecked(y, at)
        except Exception as error:  # It may check its input, or index past a class.
            self.refusal = self.refusal or error
            return None

    def _accepted_batch(self) -> tuple[Array, Array]:
        """Ordinary inputs that suit the loss, with as many classes as it takes."""
        for count in range(MOST_CLASSES + 1, 1, -1):
            y = np.arange(2 * count + 1) % count
            logits = np.sin(np.outer(y + 1, y[:count]))
            batches = [(y, logits), (np.eye(count)[y], logits)]
            for batch in batches if self.multiclass else [_ONE_OUTPUT]:
                if self._attempt(*batch) is not None:
                    return batch
        raise ValueError(
            f"{self.refusal}\n\nTo be explained, {self.loss.name} must take whole "
            "arrays of any length (use np, not math), with one output or up to "
            f"{MOST_CLASSES} class logits a row. Fix any other with functools.partial."
        ) from self.refusal

    def _find_labels(self) -> None:
        minus, zero, one = self([[-1], [0], [1]], np.linspace(-3, 3, 12))
        self.winner_first = self.output == "score_gap" and (zero == one).all()
        # With ±1, y = 0 favours neither sign, and y = -1 pays more for a high score.
        is_neutral = np.ptp(zero - zero[::-1]) <= TOLERANCE * np.ptp(one)
        self.signed = is_neutral and minus[-1] > zero[-1]
