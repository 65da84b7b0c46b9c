"""What only scripts written for PyTorch need. A reader can skip it."""
