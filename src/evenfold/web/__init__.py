"""`evenfold serve`: the clinicians' page and the REST endpoint, over the champion."""
