"""`Tensor`: an array, its place in a graph, and one-line methods that name ops."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _dtypes, ops
from ._base import TensorBase
from ._data import Size, to_array, to_shape
from ._device import check_device
from ._printing import describe
from .autograd import Array
from .autograd.tracked import Tracked, wrap
from .functions import (
    filling,
    gathering,
    indexing,
    joining,
    linalg,
    ordering,
    pointwise,
    products,
    reductions,
    shapes,
)
from .functions.calling import in_place, labelled


def _comparing(function: Callable[[Tensor, Any], Tensor]) -> Callable[[Tensor, Any], Any]:
    """`x == None` is False, as for any object."""
    operands = TensorBase | int | float | np.ndarray | np.generic
    return lambda self, other: (
        function(self, other) if isinstance(other, operands) else NotImplemented
    )


def _converting(dtype: _dtypes.dtype) -> Callable[[Tensor], Tensor]:
    return lambda self: self._cast(dtype.numpy)


class Tensor(TensorBase):
    """An n-dimensional array that records what is done to it. `torch.tensor(data)` makes one."""

    def __init__(self, *args: Any, device: Any = None) -> None:
        """The older constructor: Tensor([1, 2]) from data or Tensor(2, 3) of a shape, as floats."""
        check_device(device)
        if len(args) == 1 and isinstance(args[0], Tensor):
            self._become(args[0][...])
        else:
            self._become(wrap(legacy_array(args, _dtypes.get_default_dtype())))

    def __repr__(self) -> str:
        return describe(self)

    __hash__ = object.__hash__

    # Operators

    def __add__(self, other: Any) -> Tensor:
        return ops.Add.apply(self, other)

    def __sub__(self, other: Any) -> Tensor:
        return ops.Sub.apply(self, other)

    def __mul__(self, other: Any) -> Tensor:
        return ops.Mul.apply(self, other)

    def __truediv__(self, other: Any) -> Tensor:
        return ops.Div.apply(self, other)

    def __rsub__(self, other: Any) -> Tensor:
        return labelled(ops.Sub.apply(other, self), "RsubBackward1")

    def __rtruediv__(self, other: Any) -> Tensor:
        return labelled(ops.Div.apply(other, self), "MulBackward0")

    def __rpow__(self, other: Any) -> Tensor:
        return pointwise.pow(other, self)

    def __rfloordiv__(self, other: Any) -> Tensor:
        return ops.Quotient.apply(other, self, True)

    def __rmod__(self, other: Any) -> Tensor:
        return ops.Remainder.apply(other, self, True)

    def __matmul__(self, other: Any) -> Tensor:
        return products.matmul(
            self, wrap(to_array(other, None)) if isinstance(other, np.ndarray) else other
        )

    def __pos__(self) -> Tensor:
        return self

    def __contains__(self, element: Any) -> builtins.bool:
        return builtins.bool(pointwise.eq(self, element).any())

    def __reversed__(self) -> Any:
        return self.flip(0) if self.ndim else self

    __radd__, __rmul__ = __add__, __mul__
    __eq__, __ne__ = _comparing(pointwise.eq), _comparing(pointwise.ne)
    __getitem__, __setitem__ = indexing.getitem, indexing.setitem

    # Element by element

    neg = __neg__ = pointwise.neg
    abs = __abs__ = pointwise.abs
    exp = pointwise.exp
    expm1 = pointwise.expm1
    sqrt = pointwise.sqrt
    rsqrt = pointwise.rsqrt
    square = pointwise.square
    reciprocal = pointwise.reciprocal
    erf = pointwise.erf
    log = pointwise.log
    log1p = pointwise.log1p
    log2 = pointwise.log2
    log10 = pointwise.log10
    sin = pointwise.sin
    cos = pointwise.cos
    tan = pointwise.tan
    asin = pointwise.asin
    acos = pointwise.acos
    atan = pointwise.atan
    atan2 = pointwise.atan2
    sinh = pointwise.sinh
    cosh = pointwise.cosh
    tanh = pointwise.tanh
    relu = pointwise.relu
    sigmoid = pointwise.sigmoid
    sign = pointwise.sign
    floor = pointwise.floor
    ceil = pointwise.ceil
    trunc = pointwise.trunc
    round = pointwise.round
    add = pointwise.add
    sub = subtract = pointwise.sub
    mul = multiply = pointwise.mul
    div = divide = true_divide = pointwise.div
    pow = __pow__ = pointwise.pow
    floor_divide = __floordiv__ = pointwise.floor_divide
    remainder = __mod__ = pointwise.remainder
    fmod = pointwise.fmod
    addcmul = pointwise.addcmul
    addcdiv = pointwise.addcdiv
    lerp = pointwise.lerp
    clamp = clip = pointwise.clamp
    clamp_min = pointwise.clamp_min
    clamp_max = pointwise.clamp_max
    masked_fill = pointwise.masked_fill
    nan_to_num = pointwise.nan_to_num
    maximum = pointwise.maximum
    minimum = pointwise.minimum
    eq = pointwise.eq
    ne = pointwise.ne
    lt = __lt__ = pointwise.lt
    le = __le__ = pointwise.le
    gt = __gt__ = pointwise.gt
    ge = __ge__ = pointwise.ge
    isnan = pointwise.isnan
    isinf = pointwise.isinf
    isfinite = pointwise.isfinite
    isclose = pointwise.isclose
    allclose = pointwise.allclose
    equal = pointwise.equal
    logical_not = pointwise.logical_not
    logical_and = pointwise.logical_and
    logical_or = pointwise.logical_or
    logical_xor = pointwise.logical_xor
    bitwise_not = __invert__ = pointwise.bitwise_not
    bitwise_and = __and__ = __rand__ = pointwise.bitwise_and
    bitwise_or = __or__ = __ror__ = pointwise.bitwise_or
    bitwise_xor = __xor__ = __rxor__ = pointwise.bitwise_xor
    bitwise_left_shift = __lshift__ = pointwise.bitwise_left_shift
    bitwise_right_shift = __rshift__ = pointwise.bitwise_right_shift

    # Reductions

    sum = reductions.sum
    mean = reductions.mean
    var = reductions.var
    std = reductions.std
    norm = reductions.norm
    amax = reductions.amax
    amin = reductions.amin
    logsumexp = reductions.logsumexp
    any = reductions.any
    all = reductions.all
    count_nonzero = reductions.count_nonzero
    cumsum = reductions.cumsum
    cumprod = reductions.cumprod
    prod = reductions.prod
    softmax = reductions.softmax
    log_softmax = reductions.log_softmax

    # Order

    max = ordering.max
    min = ordering.min
    argmax = ordering.argmax
    argmin = ordering.argmin
    sort = ordering.sort
    argsort = ordering.argsort
    topk = ordering.topk
    median = ordering.median
    unique = ordering.unique
    bincount = ordering.bincount

    # Products

    matmul = products.matmul
    mm = products.mm
    bmm = products.bmm
    mv = products.mv
    dot = products.dot
    outer = products.outer
    addmm = products.addmm
    baddbmm = products.baddbmm
    inverse = linalg.inverse
    det = linalg.det

    # Views and rearrangements

    reshape = shapes.reshape
    view = shapes.view
    flatten = shapes.flatten
    unflatten = shapes.unflatten
    squeeze = shapes.squeeze
    unsqueeze = shapes.unsqueeze
    permute = shapes.permute
    transpose = swapaxes = shapes.transpose
    t = shapes.t
    movedim = shapes.movedim
    expand = broadcast_to = shapes.expand
    repeat = shapes.repeat
    tile = shapes.tile
    flip = shapes.flip
    narrow = shapes.narrow
    select = shapes.select
    diagonal = shapes.diagonal
    chunk = shapes.chunk
    unbind = shapes.unbind
    roll = joining.roll

    # Gathering and scattering

    gather = gathering.gather
    scatter = gathering.scatter
    scatter_add = gathering.scatter_add
    index_select = gathering.index_select
    index_add = gathering.index_add
    put = gathering.put
    masked_select = gathering.masked_select
    nonzero = gathering.nonzero
    repeat_interleave = gathering.repeat_interleave
    tril = gathering.tril
    triu = gathering.triu
    diag = gathering.diag
    trace = gathering.trace
    argwhere = gathering.argwhere
    diff = gathering.diff

    # Filling and sampling

    copy_ = filling.copy_
    fill_ = filling.fill_
    zero_ = filling.zero_
    fill_diagonal_ = filling.fill_diagonal_
    uniform_ = filling.uniform_
    normal_ = filling.normal_
    bernoulli_ = filling.bernoulli_
    exponential_ = filling.exponential_
    random_ = filling.random_
    bernoulli = filling.bernoulli
    multinomial = filling.multinomial

    # In place

    neg_ = in_place(neg)
    abs_ = in_place(abs)
    exp_ = in_place(exp)
    sqrt_ = in_place(sqrt)
    rsqrt_ = in_place(rsqrt)
    square_ = in_place(square)
    reciprocal_ = in_place(reciprocal)
    log_ = in_place(log)
    sin_ = in_place(sin)
    cos_ = in_place(cos)
    tanh_ = in_place(tanh)
    relu_ = in_place(relu)
    sigmoid_ = in_place(sigmoid)
    sign_ = in_place(sign)
    floor_ = in_place(floor)
    ceil_ = in_place(ceil)
    round_ = in_place(round)
    add_ = __iadd__ = in_place(add)
    sub_ = __isub__ = in_place(sub)
    mul_ = __imul__ = in_place(mul)
    div_ = __itruediv__ = in_place(div)
    pow_ = __ipow__ = in_place(pow)
    floor_divide_ = __ifloordiv__ = in_place(floor_divide)
    remainder_ = __imod__ = in_place(remainder)
    addcmul_ = in_place(addcmul)
    addcdiv_ = in_place(addcdiv)
    lerp_ = in_place(lerp)
    clamp_ = clip_ = in_place(clamp)
    clamp_min_ = in_place(clamp_min)
    clamp_max_ = in_place(clamp_max)
    masked_fill_ = in_place(masked_fill)
    bitwise_and_ = __iand__ = in_place(bitwise_and)
    bitwise_or_ = __ior__ = in_place(bitwise_or)
    bitwise_xor_ = __ixor__ = in_place(bitwise_xor)
    scatter_ = in_place(scatter)
    scatter_add_ = in_place(scatter_add)
    index_add_ = in_place(index_add)
    tril_ = in_place(tril)
    triu_ = in_place(triu)
    squeeze_ = shapes.in_place_view(squeeze)
    unsqueeze_ = shapes.in_place_view(unsqueeze)
    transpose_ = shapes.in_place_view(transpose)
    t_ = shapes.in_place_view(t)
    resize_ = shapes.in_place_view(shapes.resize)

    # Shapes

    @property
    def T(self) -> Tensor:
        """The dimensions in reverse order."""
        return self.permute(range(self.ndim)[::-1])

    @property
    def mT(self) -> Tensor:
        """The last two dimensions swapped."""
        return self.transpose(-2, -1)

    def view_as(self, other: Tensor) -> Tensor:
        return self.view(other.shape)

    def reshape_as(self, other: Tensor) -> Tensor:
        return self.reshape(other.shape)

    def expand_as(self, other: Tensor) -> Tensor:
        return self.expand(other.shape)

    def ravel(self) -> Tensor:
        return self.contiguous().view(-1)

    def split(
        self, split_size: builtins.int | Sequence[builtins.int], dim: builtins.int = 0
    ) -> tuple[Tensor, ...]:
        return shapes.split(self, split_size, dim)

    def where(self, condition: Tensor, other: Any) -> Tensor:
        return pointwise.where(condition, self, other)

    # Dtypes and devices

    float, double = _converting(_dtypes.float32), _converting(_dtypes.float64)
    long = _converting(_dtypes.int64)
    int = _converting(_dtypes.int32)
    short = _converting(_dtypes.int16)
    char = _converting(_dtypes.int8)
    byte = _converting(_dtypes.uint8)
    bool = _converting(_dtypes.bool_)

    def type_as(self, other: Tensor) -> Tensor:
        return self._cast(other._array.dtype)

    def cpu(self) -> Tensor:
        return self

    def cuda(self, *args: Any, **kwargs: Any) -> Tensor:
        return self.to("cuda")

    def pin_memory(self) -> Tensor:
        """This tensor: pinning only helps copies to a GPU."""
        return self

    def is_pinned(self) -> builtins.bool:
        return False

    # New tensors of the same dtype

    def new(self, *args: Any) -> Tensor:
        return wrap(legacy_array(args, self.dtype))

    def new_tensor(self, data: Any, *, dtype: Any = None, **options: Any) -> Tensor:
        return created(to_array(data, dtype or self.dtype), **options)

    def new_full(
        self, size: Sequence[builtins.int], fill_value: Any, *, dtype: Any = None, **options: Any
    ) -> Tensor:
        return filled(to_shape((size,)), fill_value, dtype=dtype or self.dtype, **options)

    def new_zeros(self, *sizes: Any, size: Any = None, **options: Any) -> Tensor:
        return self.new_full(to_shape(sizes, size), 0, **options)

    def new_ones(self, *sizes: Any, size: Any = None, **options: Any) -> Tensor:
        return self.new_full(to_shape(sizes, size), 1, **options)

    new_empty = new_zeros


Tracked._tensor_class = Tensor


def created(
    array: Array, *, requires_grad: bool = False, device: Any = None, pin_memory: bool = False
) -> Tensor:
    """A new leaf that owns `array`, with the options that every creation function takes."""
    check_device(device)
    return wrap(array).requires_grad_(requires_grad)


def filled(shape: tuple[int, ...], value: Any, *, dtype: Any = None, **options: Any) -> Tensor:
    number = indexing.number_as(
        value.item() if isinstance(value, Tensor) else value, _dtypes.to_numpy(dtype)
    )
    return created(np.full(shape, number), **options)


def legacy_array(args: tuple[Any, ...], dtype: _dtypes.dtype) -> Array:
    if len(args) == 1 and not isinstance(args[0], int | np.integer | Size):
        if isinstance(args[0], float):
            raise TypeError("the data must be a sequence: for one number, use torch.tensor(number)")
        return to_array(args[0], dtype)
    return np.zeros(to_shape(args or (0,)), dtype.numpy)
