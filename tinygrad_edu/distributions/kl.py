"""The Kullback-Leibler divergence."""

import math

from .._tensor import Tensor
from .categorical import Categorical
from .distribution import Distribution
from .normal import Normal


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """The mean of log p - log q under p, for two normal or two categorical distributions."""
    if isinstance(p, Normal) and isinstance(q, Normal):
        ratio, gap = (p.scale / q.scale) ** 2, ((p.loc - q.loc) / q.scale) ** 2
        return (ratio + gap - 1 - ratio.log()) / 2
    if isinstance(p, Categorical) and isinstance(q, Categorical):
        terms = (p.probs * (p.logits - q.logits)).masked_fill(q.probs == 0, math.inf)
        return terms.masked_fill(p.probs == 0, 0).sum(-1)
    raise NotImplementedError(
        f"tinygrad_edu does not have the divergence of {type(p).__name__} from {type(q).__name__}"
    )
