"""Getting 8-bit BGR frames out of messages, arrays, bags, videos and folders."""
