"""Finding heads in a frame, and telling which of them faces the camera or speaks."""
