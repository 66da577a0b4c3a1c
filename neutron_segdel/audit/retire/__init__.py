"""What stands in the way of retiring one segment, and the next step."""
