"""The methods of Tensor that PyTorch has and tinygrad_edu lacks. Asking for one says so.

A `__getattr__` on Tensor would need no list, but would slow every attribute of every tensor.
"""

from typing import Any

from .._tensor import Tensor

TENSOR = """
H absolute absolute_ acos_ acosh acosh_ addbmm addbmm_ addmm_ addmv addmv_ addr addr_ adjoint
aminmax angle apply_ arccos arccos_ arccosh arccosh_ arcsin arcsin_ arcsinh arcsinh_ arctan arctan2
arctan2_ arctan_ arctanh arctanh_ as_strided as_strided_ as_strided_scatter as_subclass asin_ asinh
asinh_ atan2_ atan_ atanh atanh_ baddbmm_ bfloat16 bitwise_left_shift_ bitwise_not_
bitwise_right_shift_ cauchy_ ccol_indices cdouble cfloat chalf cholesky cholesky_inverse
cholesky_solve coalesce col_indices conj conj_physical conj_physical_ const_data_ptr copysign
copysign_ corrcoef cosh_ cov cross crow_indices cummax cummin cumprod_ cumsum_ deg2rad deg2rad_
dense_dim dequantize diag_embed diagflat diagonal_scatter digamma digamma_ dim_order dist divide_
dsplit eig eq_ erf_ erfc erfc_ erfinv erfinv_ exp2 exp2_ expm1_ fix fix_ fliplr flipud float_power
float_power_ fmax fmin fmod_ frac frac_ frexp gcd gcd_ ge_ geometric_ geqrf ger get_device
grad_dtype greater greater_ greater_equal greater_equal_ gt_ half hardshrink hash_tensor heaviside
heaviside_ histc histogram hsplit hypot hypot_ i0 i0_ igamma igamma_ igammac igammac_ index_copy
index_copy_ index_fill index_fill_ index_put index_put_ index_reduce index_reduce_ inner int_repr
ipu is_coalesced is_complex is_conj is_distributed is_inference is_ipu is_maia is_mkldnn is_mtia
is_neg is_nested is_nonzero is_same_size is_set_to is_shared is_signed is_sparse_csr is_vulkan
is_xla isneginf isposinf isreal istft kron kthvalue lcm lcm_ ldexp ldexp_ le_ less less_ less_equal
less_equal_ lgamma lgamma_ log10_ log1p_ log2_ log_normal_ logaddexp logaddexp2 logcumsumexp logdet
logical_and_ logical_not_ logical_or_ logical_xor_ logit logit_ lstsq lt_ lu lu_solve mH map2_ map_
masked_scatter masked_scatter_ matrix_exp matrix_power mode module_load moveaxis msort mtia
multiply_ mvlgamma mvlgamma_ nan_to_num_ nanmean nanmedian nanquantile nansum narrow_copy ne_
negative negative_ new_empty_strided nextafter nextafter_ nonzero_static not_equal not_equal_ orgqr
ormqr output_nr pinverse polygamma polygamma_ positive prelu put_ q_per_channel_axis
q_per_channel_scales q_per_channel_zero_points q_scale q_zero_point qr qscheme quantile rad2deg
rad2deg_ record_stream register_post_accumulate_grad_hook reinforce renorm renorm_ resize resize_as
resize_as_ resize_as_sparse_ resolve_conj resolve_neg rot90 row_indices scatter_reduce
scatter_reduce_ select_scatter set_ sgn sgn_ share_memory_ signbit sinc sinc_ sinh_ slice_inverse
slice_scatter slogdet smm solve sparse_dim sparse_mask sparse_resize_ sparse_resize_and_clear_
split_with_sizes sspaddmm stft storage storage_offset storage_type subtract_ sum_to_size svd
swapaxes_ swapdims swapdims_ symeig take take_along_dim tan_ tensor_split to_dense to_mkldnn
to_padded_tensor to_sparse to_sparse_bsc to_sparse_bsr to_sparse_coo to_sparse_csc to_sparse_csr
triangular_solve true_divide_ trunc_ unfold unique_consecutive unsafe_chunk unsafe_split
unsafe_split_with_sizes untyped_storage vdot vsplit xlogy xlogy_ xpu imag indices layout real values
"""


class _Absent:
    """Not a property, so that an instance can still have an attribute of this name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type) -> Any:
        raise AttributeError(f"tinygrad_edu does not have Tensor.{self.name}")


for _name in TENSOR.split():
    setattr(Tensor, _name, _Absent(_name))
