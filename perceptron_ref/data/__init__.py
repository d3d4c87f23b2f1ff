"""Rows, labels, and the types of other libraries, turned into checked buffers."""
