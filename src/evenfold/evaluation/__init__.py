"""Statistics on predictions: metrics, intervals, comparisons and the gate."""
