"""Probability distributions, for policy gradients and variational autoencoders."""

from .._errors import missing
from . import bernoulli, categorical, kl, multinomial, normal, uniform
from .bernoulli import Bernoulli
from .categorical import Categorical
from .distribution import Distribution
from .kl import kl_divergence
from .multinomial import Multinomial
from .normal import Normal
from .uniform import Uniform

__getattr__ = missing("torch.distributions")

__all__ = [
    "Bernoulli", "Categorical", "Distribution", "Multinomial", "Normal", "Uniform", "kl_divergence",
]  # fmt: skip
