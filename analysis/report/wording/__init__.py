"""Names and sentences. Nothing here knows of an output."""
