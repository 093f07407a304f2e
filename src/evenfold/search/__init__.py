"""Studies, the choice of a winner, and the outer loop around both."""
