"""Data sets, measures, reports, benchmarks and the soak run."""
