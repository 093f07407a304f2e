"""MLflow: the store, runs, the registry, and the format of a stored model."""
