"""A pan-tilt head in a drawn room or before a photo, to close the loop without a robot."""
