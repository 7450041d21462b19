"""From observations to tracks. Only the tracker makes or changes a track."""
