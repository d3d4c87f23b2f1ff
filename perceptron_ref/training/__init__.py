"""Passes, orders, stopping and kept weights: each written once, above both backends."""
