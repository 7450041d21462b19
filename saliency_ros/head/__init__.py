"""From a fixation to the joints of a head."""
