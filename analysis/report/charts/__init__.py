"""The charts of the working pages."""
