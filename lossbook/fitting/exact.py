"""Exact answers for losses shaped like a parabola or like a V."""

import math

import numpy as np

from lossbook.calculus import Curve
from lossbook.contract import Array
from lossbook.fitting.design import Design
from lossbook.fitting.objective import Candidate

_SAME_SHAPE = 1e-9  # How closely a loss must follow a parabola or a V to be one.
_LEAST_TRIAL = 1e-3  # The shape is tried at least this share of the fit away.
_JITTER, _STILL_TINY = 1e-10, 100  # A share of a residual, and a multiple of that.
_FEW_CORNERS = 200  # One swap may pass this many corners, and a twentieth of all.
_NEARLY_ALL = 1 - 1e-9  # A way is level once this share of its fall is used up.
_TIE = 1e-12  # Sums that agree this closely are equal but for rounding.


def solve_exactly(guess: Candidate) -> Candidate:
    """The best point if the loss is a parabola or a V, and otherwise the guess.

    The shape is found by trying the loss, so that a learner's is treated like ours.
    The answer is settled if the shape also holds at every sample's own residual.
    """
    objective, design = guess.objective, guess.objective.design
    if objective.loss.output.name not in ("prediction", "score"):
        return guess
    # Given a true curvature, Newton's method solves a parabola in one step.
    known, few = objective.loss.derivatives, design.sample
    if known and known(objective.y[few], guess.z[few])[1].any():
        return guess
    corners = objective.y if objective.is_regression else 2 * objective.y - 1
    far = max(abs(corners - guess.z).max(), _LEAST_TRIAL * abs(guess.point).max())
    far = math.ldexp(4, math.frexp(far)[1])  # A power of two adds with less rounding.
    floor = objective.losses(corners)
    under, over = (objective.losses(corners + miss) - floor for miss in (-far, far))
    if not (np.minimum(under, over).min() >= 0 and 0 < (under + over).max() < np.inf):
        return guess
    share = max(_SAME_SHAPE, 100 * objective.precision)
    rounding = 8 * objective.precision * abs(floor)

    def parabola(z: Array) -> Array:
        return over * ((corners - z) / far) ** 2

    def vee(z: Array) -> Array:
        return np.maximum(under * (corners - z), over * (z - corners)) / far

    def follows(shape: Curve, here: Candidate) -> bool:
        rises = shape(here.z)
        return (abs(here.losses - floor - rises) - share * rises - rounding).max() <= 0

    if follows(shape := parabola, guess):
        # Fitting only what the guess leaves over recovers digits lost to rounding.
        costs = over / far / far
        curvature = design.products(design.weights * costs) + design.penalty
        pull = objective.gathered(2 * costs * (guess.z - corners), guess.point) / 2
        best = guess.moved(-np.linalg.solve(curvature, pull))
    elif follows(shape := vee, guess) and not design.l2:
        sides = design.weights * (under / far), design.weights * (over / far)
        best = Candidate(objective, least_deviations(design, corners, *sides))
    else:
        return guess
    best.is_settled = follows(shape, best)
    return best


def least_deviations(
    design: Design, corners: Array, under: Array, over: Array
) -> Array:
    """Minimise a sum of Vs, which cost `under` or `over` for each unit of a miss.

    This is a linear programme, and some best fit passes through as many corners as it
    has coefficients. The simplex method swaps those corners one at a time. It is
    written here because it needs only NumPy, and is quicker than HiGHS on such tables.
    """
    size = len(design.basis)
    if size == 1 and design.intercept:
        return _quantile(corners, under, over) / design.inverse[0]
    # Corners that cost nothing hold it at first: at least squares, but at the quantile.
    point, few = design.project(corners), design.sample
    misses = np.sort(corners[few] - point.dot(design.basis[:, few]))
    level = int((len(misses) - 1) * under.sum() / (under.sum() + over.sum()))
    point[0] += (misses[level] - misses[len(misses) // 2]) * design.intercept
    basis, held = np.hstack([np.eye(size), design.basis]), np.arange(size)
    corners = np.append(point, corners)
    under, over = np.append(0 * held, under), np.append(0 * held, over)
    # Ties could send the swaps round in circles, so a tiny jitter breaks them. It must
    # still be tiny beside the residuals at the end, or else the swaps begin again.
    jitter = np.random.default_rng(0).uniform(-_JITTER, _JITTER, len(corners))
    used = np.inf
    while True:
        point = np.linalg.solve(basis[:, held].T, corners[held])
        sizes = abs(residuals := corners - point.dot(basis))
        real = np.sort(sizes[few][sizes[few] > _TIE * abs(corners[held]).max()])
        sizes += real[len(real) // 2] if len(real) else sizes.mean() or 1
        if (used < _STILL_TINY * sizes).all():
            return point
        _swap(basis, residuals + jitter * (used := sizes), under, over, held)


def _quantile(corners: Array, under: Array, over: Array) -> float:
    """The best constant. Of equally good ones, the middle one, as a median is."""
    order = corners.argsort()
    climb, needed = (under + over)[order].cumsum(), under.sum()
    ends = climb.searchsorted([needed * (1 - _TIE), needed * (1 + _TIE)])
    return float(corners[order.take(ends, mode="clip")].mean())


def _swap(basis: Array, corners: Array, under: Array, over: Array, held: Array) -> None:
    """Change `held` in place until letting go of no corner lowers the cost."""
    bend = under + over
    least_gain = _TIE * (abs(basis) @ bend)
    most = min(len(bend), _FEW_CORNERS + len(bend) // 20)  # Sorting all is slow.
    for count in range(1000 + 100 * len(held)):
        if count % len(held) == 0:  # Updating it is quicker, but gathers rounding.
            inverse = np.linalg.inv(basis[:, held])
        residuals = corners - corners[held].dot(inverse).dot(basis)
        pulls = (residuals > 0) * bend - over
        residuals[held], pulls[held] = np.inf, 0  # No move will pass a held corner.
        pull = inverse.dot(basis.dot(pulls))
        gains = np.maximum(pull - over[held], -pull - under[held])
        j = (gains / np.sqrt(np.vecdot(inverse, inverse))).argmax()
        if gains[j] <= abs(inverse[j]).dot(least_gain):
            return
        # This is how every prediction moves when only the j-th held one does. Each
        # corner passed makes the way less steep, so stop where it turns uphill.
        moves = (np.sign(pull[j]) * inverse[j]).dot(basis)
        lateness = -moves / residuals
        ahead = lateness.argpartition(most - 1)[:most]
        ahead = ahead[lateness[ahead].argsort()]
        climb = (abs(moves[ahead]) * bend[ahead]).cumsum()
        held[j] = ahead[climb[:-1].searchsorted(gains[j] * _NEARLY_ALL)]
        entering = inverse.dot(basis[:, held[j]])
        row = inverse[j] / entering[j]
        inverse -= entering[:, None] * row
        inverse[j] = row
    raise RuntimeError("The fit did not converge: the simplex method is circling.")
