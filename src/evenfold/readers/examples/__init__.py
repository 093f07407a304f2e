"""The public data that a project can start from."""
