"""Measuring and calibrating search on an installation's own questions."""
