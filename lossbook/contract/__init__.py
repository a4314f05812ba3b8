"""What a loss is, and what it may be given: the rules that every layer shares."""

from lossbook.contract.functions import Loss, ResolvedLoss, as_function, resolve
from lossbook.contract.inputs import DOUBLE, Array, as_numbers, as_setting
from lossbook.contract.outputs import OUTPUTS, Output, as_shares
