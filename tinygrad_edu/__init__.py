"""An autograd framework to read and learn from, with PyTorch's API and numbers."""

import importlib
from math import e, inf, nan, pi
from typing import TYPE_CHECKING, Any

from . import _errors, autograd, distributed, nn, optim, utils
from ._creation import (
    arange,
    as_tensor,
    empty,
    empty_like,
    eye,
    from_numpy,
    full,
    full_like,
    is_tensor,
    linspace,
    logspace,
    ones,
    ones_like,
    tensor,
    zeros,
    zeros_like,
)
from ._data import Size
from ._device import device, memory_format
from ._dtypes import bool_ as bool
from ._dtypes import (
    dtype,
    float32,
    float64,
    get_default_dtype,
    int8,
    int16,
    int32,
    int64,
    set_default_dtype,
    uint8,
)
from ._printing import set_printoptions
from ._tensor import Tensor
from .autograd import enable_grad, inference_mode, is_grad_enabled, no_grad, set_grad_enabled
from .compat import absent as _absent
from .compat import aliases as _aliases
from .compat.hardware import (
    accelerator,
    backends,
    compile,
    cuda,
    get_default_device,
    mps,
    multiprocessing,
    set_default_device,
    set_float32_matmul_precision,
    use_deterministic_algorithms,
    version,
    xpu,
)
from .compat.legacy import (
    BoolTensor,
    ByteTensor,
    DoubleTensor,
    FloatTensor,
    IntTensor,
    LongTensor,
    finfo,
    iinfo,
    linalg,
    testing,
)
from .functions.einsum import einsum
from .functions.filling import bernoulli, multinomial
from .functions.gathering import (
    argwhere,
    diag,
    diff,
    gather,
    index_add,
    index_select,
    masked_select,
    nonzero,
    repeat_interleave,
    scatter,
    scatter_add,
    trace,
    tril,
    triu,
)
from .functions.joining import cat, column_stack, hstack, roll, stack, vstack
from .functions.linalg import cdist, det, inverse
from .functions.ordering import (
    argmax,
    argmin,
    argsort,
    bincount,
    max,
    median,
    min,
    sort,
    topk,
    unique,
)
from .functions.pointwise import (
    abs,
    acos,
    add,
    addcdiv,
    addcmul,
    allclose,
    asin,
    atan,
    atan2,
    bitwise_and,
    bitwise_left_shift,
    bitwise_not,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    ceil,
    clamp,
    clamp_max,
    clamp_min,
    cos,
    cosh,
    div,
    eq,
    equal,
    erf,
    exp,
    expm1,
    floor,
    floor_divide,
    fmod,
    ge,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    le,
    lerp,
    log,
    log1p,
    log2,
    log10,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    lt,
    masked_fill,
    maximum,
    minimum,
    mul,
    nan_to_num,
    ne,
    neg,
    pow,
    reciprocal,
    relu,
    remainder,
    round,
    rsqrt,
    sigmoid,
    sign,
    sin,
    sinh,
    sqrt,
    square,
    sub,
    tan,
    tanh,
    trunc,
    where,
)
from .functions.products import addmm, baddbmm, bmm, dot, matmul, mm, mv, outer, tensordot
from .functions.reductions import (
    all,
    amax,
    amin,
    any,
    count_nonzero,
    cumprod,
    cumsum,
    log_softmax,
    logsumexp,
    mean,
    norm,
    prod,
    softmax,
    std,
    std_mean,
    sum,
    var,
    var_mean,
)
from .functions.shapes import (
    broadcast_tensors,
    chunk,
    diagonal,
    flatten,
    flip,
    meshgrid,
    movedim,
    narrow,
    permute,
    reshape,
    select,
    split,
    squeeze,
    t,
    tile,
    transpose,
    unbind,
    unflatten,
    unsqueeze,
)
from .kernels import get_num_threads, set_num_threads
from .random import (
    Generator,
    default_generator,
    get_rng_state,
    initial_seed,
    manual_seed,
    normal,
    rand,
    rand_like,
    randint,
    randint_like,
    randn,
    randn_like,
    randperm,
    seed,
    set_rng_state,
)

if TYPE_CHECKING:
    from .serialization import load, save

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """The parts that are slow to import come on first use."""
    if name in ("distributions", "serialization", "teach", "training", "vision"):
        return importlib.import_module(f"{__name__}.{name}")
    if name in ("load", "save"):
        return getattr(__getattr__("serialization"), name)
    return _errors.missing("torch")(name)


float, double, short, int, long = float32, float64, int16, int32, int64
contiguous_format, preserve_format, channels_last = memory_format
newaxis = None

concat = concatenate = cat
clip, multiply, subtract, divide, true_divide, swapaxes = clamp, mul, sub, div, div, transpose
clone, detach, numel, ravel = Tensor.clone, Tensor.detach, Tensor.numel, Tensor.ravel
broadcast_to, is_floating_point = Tensor.expand, Tensor.is_floating_point


__all__ = [
    "BoolTensor", "ByteTensor", "DoubleTensor", "FloatTensor", "Generator", "IntTensor",
    "LongTensor", "Size", "Tensor", "abs", "accelerator", "acos", "add", "addcdiv", "addcmul",
    "addmm", "all", "allclose", "amax", "amin", "any", "arange", "argmax", "argmin", "argsort",
    "argwhere", "as_tensor", "asin", "atan", "atan2", "autograd", "backends", "baddbmm",
    "bernoulli", "bincount", "bitwise_and", "bitwise_left_shift", "bitwise_not", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "bmm", "bool", "broadcast_tensors", "broadcast_to", "cat",
    "cdist", "ceil", "channels_last", "chunk", "clamp", "clamp_max", "clamp_min", "clip", "clone",
    "column_stack", "compile", "concat", "concatenate", "contiguous_format", "cos", "cosh",
    "count_nonzero", "cuda", "cumprod", "cumsum", "default_generator", "det", "detach", "device",
    "diag", "diagonal", "diff", "distributed", "div", "divide", "dot", "double", "dtype", "e",
    "einsum", "empty", "empty_like", "enable_grad", "eq", "equal", "erf", "exp", "expm1", "eye",
    "finfo", "flatten", "flip", "float", "float32", "float64", "floor", "floor_divide", "fmod",
    "from_numpy", "full", "full_like", "gather", "ge", "get_default_device", "get_default_dtype",
    "get_num_threads", "get_rng_state", "gt", "hstack", "iinfo", "index_add", "index_select", "inf",
    "inference_mode", "initial_seed", "int", "int16", "int32", "int64", "int8", "inverse",
    "is_floating_point", "is_grad_enabled", "is_tensor", "isclose", "isfinite", "isinf", "isnan",
    "le", "lerp", "linalg", "linspace", "load", "log", "log10", "log1p", "log2", "log_softmax",
    "logical_and", "logical_not", "logical_or", "logical_xor", "logspace", "logsumexp", "long",
    "lt", "manual_seed", "masked_fill", "masked_select", "matmul", "max", "maximum", "mean",
    "median", "memory_format", "meshgrid", "min", "minimum", "mm", "movedim", "mps", "mul",
    "multinomial", "multiply", "multiprocessing", "mv", "nan", "nan_to_num", "narrow", "ne", "neg",
    "newaxis", "nn", "no_grad", "nonzero", "norm", "normal", "numel", "ones", "ones_like", "optim",
    "outer", "permute", "pi", "pow", "preserve_format", "prod", "rand", "rand_like", "randint",
    "randint_like", "randn", "randn_like", "randperm", "ravel", "reciprocal", "relu", "remainder",
    "repeat_interleave", "reshape", "roll", "round", "rsqrt", "save", "scatter", "scatter_add",
    "seed", "select", "set_default_device", "set_default_dtype", "set_float32_matmul_precision",
    "set_grad_enabled", "set_num_threads", "set_printoptions", "set_rng_state", "short", "sigmoid",
    "sign", "sin", "sinh", "softmax", "sort", "split", "sqrt", "square", "squeeze", "stack", "std",
    "std_mean", "sub", "subtract", "sum", "swapaxes", "t", "tan", "tanh", "tensor", "tensordot",
    "testing", "tile", "topk", "trace", "transpose", "tril", "triu", "true_divide", "trunc",
    "uint8", "unbind", "unflatten", "unique", "unsqueeze", "use_deterministic_algorithms", "utils",
    "var", "var_mean", "version", "vstack", "where", "xpu", "zeros", "zeros_like",
]  # fmt: skip
