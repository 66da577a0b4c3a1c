"""Hand the commits on: list, export and report them."""
