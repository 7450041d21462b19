"""Results as pictures, topics and files."""
