# The papers' attention alone: the map of `method` decides where to look, and no network runs.
/**:
  ros__parameters:
    learned.weight: 0.0
    people.weight: 0.0
    motion.weight: 0.0
    search.period: 0.0
