"""The review desk: the product in a browser."""
