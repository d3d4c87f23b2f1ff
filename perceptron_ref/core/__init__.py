"""Rows, labels, input checks, errors and the state that both backends work on."""
