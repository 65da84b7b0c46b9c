"""See backpropagation at work.

Pictures need the `teach` extra, and `draw` also Graphviz's `dot`.
"""

from .._mistakes import MistakeWarning
from .drawing import draw
from .explanation import explain
from .layers import summary
from .plots import plot_descent, plot_feature_maps, plot_filters, plot_gradients, plot_history
from .recording import record

__all__ = [
    "MistakeWarning", "draw", "explain", "plot_descent", "plot_feature_maps", "plot_filters",
    "plot_gradients", "plot_history", "record", "summary",
]  # fmt: skip
