"""Huang's two stages, and local precision rates."""
