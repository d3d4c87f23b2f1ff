"""Errors, limits, buffers and other small tools that know nothing of perceptrons."""
