"""What a network sees of each entry. `strips` lists it all."""

from .strips import BY_TYPES, INPUTS

__all__ = ["BY_TYPES", "INPUTS"]
