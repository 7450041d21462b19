"""Parameters: their definitions, their files, and the settings of each node."""
