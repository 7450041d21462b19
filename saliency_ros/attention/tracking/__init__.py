"""From observations to tracks. Only the tracker makes or changes a track.

A track is a direction, its velocity, and the uncertainty of both. `model` says how those move on
and how well an observation fits them, and `models` what is particular to each source.
"""
