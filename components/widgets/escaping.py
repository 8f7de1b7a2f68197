"""Users' text stays text, also where Streamlit parses Markdown."""

import re

import streamlit as st

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes links, icons and arrows of these even when they are escaped.
REWRITTEN = re.compile(r":(?=\S)|@|www(?=\.)|[<>~-](?=[>=-])", re.IGNORECASE)


def literal(text: str) -> str:
    broken = REWRITTEN.sub("\\g<0>\N{WORD JOINER}", " ".join(text.split()))
    return PUNCTUATION.sub(r"\\\g<0>", broken)


def say(text: str) -> None:
    st.markdown(literal(text))


def aside(text: str) -> None:
    st.caption(literal(text))


def bullets(lines: list[str]) -> None:
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))
