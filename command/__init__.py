"""What the `whatmatters` command takes, does and prints."""
