"""Which rows stay together, and the folds made of them."""
