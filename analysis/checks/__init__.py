"""What a careful analyst would notice about a table and its model."""
