"""Noticing text that gives orders to the model, in Russian, Ukrainian or English."""

from gateway.injection.detector import Injection, find

__all__ = ["Injection", "find"]
