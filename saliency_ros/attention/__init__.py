"""From maps and motion to ranked targets and a fixation."""
