"""Runs the protocols of published studies, as published and without leaks."""
