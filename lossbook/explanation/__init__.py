"""Four questions to ask of any loss, answered by experiment. Start at `explain`."""

from lossbook.explanation.density import implied_noise
from lossbook.explanation.explain import Explanation, explain
