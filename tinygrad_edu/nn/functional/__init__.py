"""Layers and losses as plain functions: `import tinygrad_edu.nn.functional as F`."""

from ..._errors import missing
from ...functions.pointwise import sigmoid, tanh
from .activation import (
    dropout,
    dropout2d,
    elu,
    gelu,
    hardtanh,
    leaky_relu,
    log_softmax,
    logsigmoid,
    prelu,
    relu,
    relu6,
    selu,
    silu,
    softmax,
    softplus,
)
from .attention import scaled_dot_product_attention
from .classification import cross_entropy, nll_loss
from .conv import conv1d, conv2d, conv_transpose1d, conv_transpose2d
from .dense import cosine_similarity, embedding, linear, normalize, one_hot, pairwise_distance
from .loss import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    huber_loss,
    kl_div,
    l1_loss,
    mse_loss,
    smooth_l1_loss,
)
from .norm import batch_norm, group_norm, layer_norm
from .pooling import (
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    adaptive_max_pool1d,
    adaptive_max_pool2d,
    avg_pool1d,
    avg_pool2d,
    max_pool1d,
    max_pool2d,
)
from .resize import interpolate, pad

__getattr__ = missing("torch.nn.functional")
