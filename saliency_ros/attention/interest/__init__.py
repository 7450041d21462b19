"""From a track to named scores. Each cue has a module."""
