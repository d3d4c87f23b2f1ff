"""The estimators, their presets, and the one driver that trains them on either backend."""
