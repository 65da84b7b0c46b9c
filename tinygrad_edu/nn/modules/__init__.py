"""Layers: each holds its parameters and options, and calls its function in `nn.functional`."""
