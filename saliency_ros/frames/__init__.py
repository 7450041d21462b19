"""A message or an array in, a checked frame out."""
