"""An exposure or a duration."""
