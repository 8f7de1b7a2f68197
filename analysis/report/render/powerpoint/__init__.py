"""report.pptx: slides with native charts."""
