"""The Streamlit pieces that pages share."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
