"""Which columns move together, and the families that they form."""
