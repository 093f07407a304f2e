"""The clinicians' page and its server."""
