"""Makes the shipped network. This folder is not installed, and only it needs torch."""
