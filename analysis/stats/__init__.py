"""The statistics that several questions share, each written once."""
