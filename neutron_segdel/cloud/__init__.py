"""Log in to a user's cloud, and talk to it."""
