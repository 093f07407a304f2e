"""All that touches MLflow: the store, runs, the registry and the served model."""
