"""Moved to features.py."""

from ontotail.formats.features import cells_of_frame

__all__ = ["cells_of_frame"]
