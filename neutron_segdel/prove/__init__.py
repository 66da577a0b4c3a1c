"""Labs in several states, and the table that compares them."""
