"""From a frame to observations. Each source has a module."""
