"""The HTML report: summarise, plot, render."""
