"""From scores to a decision with its reason. Each policy has a module."""
