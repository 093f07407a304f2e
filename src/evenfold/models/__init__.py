"""Model families, and all that a fitted model needs to answer."""
