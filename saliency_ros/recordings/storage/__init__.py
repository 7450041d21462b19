"""The three kinds of bag file, each read by its own library behind one interface."""
