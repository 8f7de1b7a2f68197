"""The outputs. Each draws blocks, and knows no section by name."""
