"""Arrays in, a map out: one method a module, and `methods` to choose between them."""
