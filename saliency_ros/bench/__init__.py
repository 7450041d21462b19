"""Speed, the soak run, and the probes that drive real nodes."""
