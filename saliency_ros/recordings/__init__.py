"""Bags, videos and photos as streams of frames."""
