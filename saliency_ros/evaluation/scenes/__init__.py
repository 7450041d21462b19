"""Scenes in a lobby. Each is a function that plays itself on a stage and returns its figures."""
