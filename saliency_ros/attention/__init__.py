"""From maps to a fixation: time, camera geometry, motion, objects, choosing, and the head."""
