"""Arrays in, arrays out, fast. Nothing here knows about gradients, and a reader can skip it all."""

from .conv import conv, conv_input_grad, conv_weight_grad
from .fusion import add, add_scaled, fused, power, update
from .layout import LARGE, contiguous, copy, is_dense, memory_order, zeros
from .matmul import matmul
from .norm import batch_norm, batch_norm_grads, layer_norm, layer_norm_grads, moments
from .pool import Boxes, adaptive_boxes, box_max, box_sum, sliding_boxes, unpool
from .recurrent import elman, elman_grads, gru, gru_grads, lstm, lstm_grads
from .reductions import largest, squared_distance, sums, total
from .softmax import softmax
from .special import erf
from .threads import get_num_threads, set_num_threads
from .twister import Twister
from .window import Window
