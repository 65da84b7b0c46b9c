"""PyTorch's signatures: each function checks its arguments, then calls an op or composes a few.

A function here is both `torch.name(x, ...)` and the method `x.name(...)`. These files name
`Tensor` only in annotations.
"""
