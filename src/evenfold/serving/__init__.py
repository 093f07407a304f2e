"""Using a stored model: opening its folder, and scoring tables with it."""
