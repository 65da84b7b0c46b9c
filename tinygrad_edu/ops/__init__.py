"""The calculus: each op's formula, its forward, and beside that its derivatives.

In every docstring y is the output, and dx means the gradient of the loss with respect to x.
`@fused` changes no meaning: it runs the same lines in one pass when the arrays are large.
"""

from .activation import (
    Elu,
    Gelu,
    GeluTanh,
    Hardtanh,
    LeakyRelu,
    LogSigmoid,
    Relu,
    Sigmoid,
    Silu,
    Tanh,
)
from .arithmetic import Add, Div, Exp, Log, Mul, MulAdd, Neg, Pow, Sqrt, Sub
from .choice import Abs, Clamp, Clone, Compare, Maximum, Minimum, Step, Where
from .conv import Convolution, ConvTranspose, ConvWeight
from .division import Quotient, Remainder
from .elementary import (
    Acos,
    Asin,
    Atan,
    Atan2,
    Cos,
    Cosh,
    Erf,
    Expm1,
    Log1p,
    Log2,
    Log10,
    Sin,
    Sinh,
    Tan,
)
from .index import Assign, Index, IndexAdd, Slice
from .linalg import Det, Solve
from .loss import BinaryCrossEntropy, BinaryCrossEntropyWithLogits, MseLoss, NllLoss
from .matmul import Linear, MatMul
from .norm import BatchNorm, FrozenBatchNorm, LayerNorm
from .pool import MaxPool, SumPool, Unpool
from .recurrent import Elman, Gru, Lstm
from .reduce import Cumsum, Extreme, Logsumexp, Mean, Sum
from .shape import Cat, Diagonal, Expand, Flip, Permute, Reshape, Stack
from .softmax import CrossEntropy, LogSoftmax, Softmax

__all__ = [
    "Abs", "Acos", "Add", "Asin", "Assign", "Atan", "Atan2", "BatchNorm", "BinaryCrossEntropy",
    "BinaryCrossEntropyWithLogits", "Cat", "Clamp", "Clone", "Compare", "ConvTranspose",
    "ConvWeight", "Convolution", "Cos", "Cosh", "CrossEntropy", "Cumsum", "Det", "Diagonal", "Div",
    "Elman", "Elu", "Erf", "Exp", "Expand", "Expm1", "Extreme", "Flip", "FrozenBatchNorm", "Gelu",
    "GeluTanh", "Gru", "Hardtanh", "Index", "IndexAdd", "LayerNorm", "LeakyRelu", "Linear", "Log",
    "Log10", "Log1p", "Log2", "LogSigmoid", "LogSoftmax", "Logsumexp", "Lstm", "MatMul", "MaxPool",
    "Maximum", "Mean", "Minimum", "MseLoss", "Mul", "MulAdd", "Neg", "NllLoss", "Permute", "Pow",
    "Quotient", "Relu", "Remainder", "Reshape", "Sigmoid", "Silu", "Sin", "Sinh", "Slice",
    "Softmax", "Solve", "Sqrt", "Stack", "Step", "Sub", "Sum", "SumPool", "Tan", "Tanh", "Unpool",
    "Where",
]  # fmt: skip
