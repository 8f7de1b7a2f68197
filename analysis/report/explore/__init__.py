"""The follow-up answers as sentences, charts, slides, tables and JSON."""
