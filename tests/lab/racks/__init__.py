"""Retire generated segments as an operator would, and judge the outcome."""
