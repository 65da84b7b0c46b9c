"""The transforms as plain functions.

An image is Pillow's, or a tensor that ends in (height, width).
"""

import enum
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._dtypes import get_default_dtype
from ..._errors import missing, optional
from ..._tensor import Tensor
from ...autograd import Array
from ...autograd.tracked import wrap
from ...nn import functional as F
from ...nn.functional.windows import Sizes, per_axis

__getattr__ = missing("torchvision.transforms.functional")


class InterpolationMode(enum.Enum):
    NEAREST = "nearest"
    BILINEAR = "bilinear"
    BICUBIC = "bicubic"
    LANCZOS = "lanczos"


def _pillow() -> Any:
    return optional("PIL.Image", "vision")


def _filter(mode: Any) -> Any:
    if isinstance(mode, InterpolationMode):
        return _pillow().Resampling[mode.name]
    return _pillow().Resampling(mode)


def _pixels(image: Any) -> Array:
    """(height, width, channels)"""
    if not (isinstance(image, np.ndarray) or hasattr(image, "getbands")):
        raise TypeError(
            f"expected a PIL image or an array, but got {type(image).__name__}"
            + ": is ToTensor() applied twice?" * isinstance(image, Tensor)
        )
    array = np.asarray(image.convert("L") if getattr(image, "mode", None) == "1" else image)
    if array.ndim not in (2, 3):
        raise ValueError(f"an image must have 2 or 3 dimensions, but got shape {array.shape}")
    return np.atleast_3d(array.astype(np.int32) if array.dtype.name == "uint16" else array)


def scaled(pixels: Array) -> Array:
    """Channels-last pixels as channels-first, with bytes as floats from 0 to 1."""
    moved = pixels.swapaxes(-1, -2).swapaxes(-2, -3)
    if moved.dtype == np.uint8:
        return np.divide(moved, 255, dtype=get_default_dtype().numpy, order="C")
    return moved.copy()


def to_tensor(pic: Any) -> Tensor:
    return wrap(scaled(_pixels(pic)))


def pil_to_tensor(pic: Any) -> Tensor:
    return wrap(_pixels(pic).transpose(2, 0, 1).copy())


def to_pil_image(pic: Any, mode: str | None = None) -> Any:
    channels_first = isinstance(pic, Tensor) and pic.ndim == 3
    array = _pixels(
        np.moveaxis(pic.numpy(force=True), 0, -1) if channels_first else np.asarray(pic)
    )
    if array.shape[2] > 4:
        raise ValueError(f"an image has at most 4 channels, but got {array.shape[2]}")
    if array.dtype.kind == "f" and mode != "F":
        array = (array * 255).astype(np.uint8)
    image = _pillow().fromarray(array[..., 0] if array.shape[2] == 1 else array)
    if mode not in (None, image.mode):
        raise ValueError(f"these pixels make an image of mode {image.mode}, not {mode}")
    return image


def channel_statistics(
    mean: Any, std: Any, shape: Sequence[int], dtype: np.dtype[Any]
) -> tuple[Array, Array]:
    if dtype.kind != "f" or len(shape) < 3:
        raise TypeError(
            f"Normalize takes a float tensor of shape (channels, height, width), but got {dtype} "
            f"of shape {tuple(shape)}"
        )
    mean, std = (np.asarray(values, dtype).reshape(-1, 1, 1) for values in (mean, std))
    if not {len(mean), len(std)} <= {1, shape[-3]} or not std.all():
        raise RuntimeError(
            f"Normalize needs a mean and a nonzero std for each of the image's {shape[-3]} "
            f"channels, but got {mean.ravel()} and {std.ravel()}"
        )
    return mean, std


def normalize(tensor: Tensor, mean: Any, std: Any, inplace: bool = False) -> Tensor:
    if not isinstance(tensor, Tensor):
        raise TypeError(
            f"Normalize takes a tensor, not {type(tensor).__name__}: put ToTensor() before it"
        )
    mean, std = channel_statistics(mean, std, tensor.shape, tensor._array.dtype)
    result = (tensor - mean) / std
    return tensor.copy_(result) if inplace else result


def get_image_size(img: Any) -> list[int]:
    """[width, height]"""
    if not (isinstance(img, Tensor) or hasattr(img, "getbands")):
        raise TypeError(
            f"expected a PIL image or a tensor, but got {type(img).__name__}: for an array, put "
            "ToPILImage() first"
        )
    return [img.shape[-1], img.shape[-2]] if isinstance(img, Tensor) else list(img.size)


def resize(
    img: Any,
    size: Sizes,
    interpolation: Any = InterpolationMode.BILINEAR,
    *,
    antialias: bool = True,
) -> Any:
    """To (height, width); or, given one number, so that the shorter side has that length."""
    old = get_image_size(img)[::-1]
    height, width = per_axis(size, 2, "size")
    if np.size(size) == 1:
        height, width = (int(height * side / min(old)) for side in old)
    method = _filter(interpolation)
    if not isinstance(img, Tensor):
        return img.resize((width, height), method)
    planes = (img if img.is_floating_point() else img.float()).reshape(1, -1, *old)
    if method.name == "NEAREST" or not antialias:
        result = F.interpolate(planes, (height, width), mode=method.name.lower())
    else:  # resampling is linear, so Pillow's weights can be read off an identity matrix
        down, across = (
            np.array(
                _pillow().fromarray(np.eye(side, dtype=np.float32)).resize((new, side), method),
                planes._array.dtype,
            )
            for side, new in zip(old, (height, width), strict=True)
        )
        result = wrap(down.T) @ planes @ wrap(across)
    if not img.is_floating_point():
        result = result.round().clamp(0, 255 if img.element_size() == 1 else None).to(img.dtype)
    return result.reshape(*img.shape[:-2], height, width)


def crop(img: Any, top: int, left: int, height: int, width: int) -> Any:
    """What lies outside the image is 0."""
    wide, tall = get_image_size(img)
    if not isinstance(img, Tensor):
        return img.crop((left, top, left + width, top + height))
    return F.pad(img, (-left, left + width - wide, -top, top + height - tall))


def center_crop(img: Any, output_size: Sizes) -> Any:
    height, width = per_axis(output_size, 2, "size")
    left, top = (
        round(spare / 2) if spare >= 0 else -(-spare // 2)
        for spare in np.subtract(get_image_size(img), (width, height)).tolist()
    )
    return crop(img, top, left, height, width)


def pad(img: Any, padding: Any, fill: Any = 0, padding_mode: Any = "constant") -> Any:
    """`padding` is one number, (left and right, top and bottom), or (left, top, right, bottom)."""
    left, top, right, bottom = per_axis(
        tuple(padding) * 2 if np.size(padding) == 2 else padding, 4, "padding"
    )
    width, height = get_image_size(img)
    if padding_mode == "constant" and isinstance(img, Tensor):
        return F.pad(img, (left, right, top, bottom), value=fill)
    if padding_mode == "constant":
        expand = optional("PIL.ImageOps", "vision").expand
        return expand(img, (left, top, right, bottom), _colour(img, fill))
    if padding_mode not in ("edge", "reflect", "symmetric"):
        raise ValueError(
            f"padding_mode must be constant, edge, reflect or symmetric, not {padding_mode!r}"
        )
    rows, columns = (
        np.pad(np.arange(side), ends, padding_mode)
        for side, ends in ((height, (top, bottom)), (width, (left, right)))
    )
    if isinstance(img, Tensor):
        return img[..., rows[:, None], columns]
    padded = _pillow().fromarray(np.asarray(img)[rows[:, None], columns])
    if img.mode == "P":
        padded.putpalette(img.getpalette())
    return padded


def _colour(img: Any, fill: Any) -> Any:
    colour = tuple(
        map(float if img.mode == "F" else int, np.broadcast_to(fill, len(img.getbands())))
    )
    return colour if len(colour) > 1 else colour[0]


def hflip(img: Any) -> Any:
    get_image_size(img)
    if isinstance(img, Tensor):
        return img.flip(-1)
    return img.transpose(_pillow().Transpose.FLIP_LEFT_RIGHT)


def vflip(img: Any) -> Any:
    get_image_size(img)
    if isinstance(img, Tensor):
        return img.flip(-2)
    return img.transpose(_pillow().Transpose.FLIP_TOP_BOTTOM)


def rotate(
    img: Any,
    angle: float,
    interpolation: Any = InterpolationMode.NEAREST,
    expand: bool = False,
    center: Any = None,
    fill: Any = 0,
) -> Any:
    _require_pillow(img, "rotation")
    return img.rotate(
        angle, _filter(interpolation), expand, center, fillcolor=_colour(img, fill or 0)
    )


def affine(
    img: Any,
    angle: float,
    translate: Sequence[float],
    scale: float,
    shear: Any,
    interpolation: Any = InterpolationMode.NEAREST,
    fill: Any = 0,
) -> Any:
    """Shear, turn clockwise and scale about the middle, then shift. Angles are in degrees."""
    _require_pillow(img, "an affine transform")
    turn, along, down = np.radians([angle, *np.atleast_1d(shear), 0][:3])
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    forward = scale * rotation @ [[1, 0], [-np.tan(down), 1]] @ [[1, -np.tan(along)], [0, 1]]
    # Pillow asks where each new pixel comes from.
    back, middle = np.linalg.inv(forward), np.divide(img.size, 2)
    matrix = np.column_stack([back, middle - back @ (middle + translate)]).ravel().tolist()
    method, colour = _pillow().Transform.AFFINE, _colour(img, fill or 0)
    return img.transform(img.size, method, matrix, _filter(interpolation), fillcolor=colour)


def _require_pillow(img: Any, change: str) -> None:
    get_image_size(img)
    if isinstance(img, Tensor):
        raise NotImplementedError(
            f"tinygrad_edu has {change} only for PIL images: put it before ToTensor() or ToImage()"
        )


def _enhancing(quality: str) -> Callable[[Any, float], Any]:
    def adjust(img: Any, factor: float) -> Any:
        _require_pillow(img, "a change of colour")
        return getattr(optional("PIL.ImageEnhance", "vision"), quality)(img).enhance(factor)

    return adjust


adjust_brightness, adjust_contrast, adjust_saturation = map(
    _enhancing, ("Brightness", "Contrast", "Color")
)


def adjust_hue(img: Any, hue_factor: float) -> Any:
    """Move every colour by this share of the colour wheel."""
    _require_pillow(img, "a change of colour")
    if abs(hue_factor) > 0.5:
        raise ValueError(f"hue_factor must be between -0.5 and 0.5, but got {hue_factor}")
    if img.mode in ("1", "L", "I", "F"):
        return img
    hue, *rest = img.convert("HSV").split()
    shifted = hue.point(lambda value: (value + int(hue_factor * 255)) % 256)
    return _pillow().merge("HSV", (shifted, *rest)).convert(img.mode)


def rgb_to_grayscale(img: Any, num_output_channels: int = 1) -> Any:
    if num_output_channels not in (1, 3):
        raise ValueError(f"num_output_channels should be 1 or 3, not {num_output_channels}")
    if not isinstance(img, Tensor):
        return img.convert("L").convert("RGB" if num_output_channels == 3 else "L")
    if img.shape[-3] == 1:
        return img.clone()
    red, green, blue = img.split(1, -3)
    grey = (0.2989 * red + 0.587 * green + 0.114 * blue).to(img.dtype)
    return grey.repeat_interleave(num_output_channels, -3)
