"""The camera's own movement, and what moves by itself."""
