"""Run the scenarios, read their stream, and judge it."""
