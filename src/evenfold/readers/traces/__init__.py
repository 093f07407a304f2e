"""From files to traces, and from a table of windows to their measures."""
