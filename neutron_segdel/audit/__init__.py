"""Find the damage that segment deletes have left in a cloud."""
