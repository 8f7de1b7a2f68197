"""Where the table lies among a file's titles, headers and footers."""
