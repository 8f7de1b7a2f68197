"""What runs outside any page."""
