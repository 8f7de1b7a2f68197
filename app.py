"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from components import shell
from components.server import ROUTES, VisitorCookie, lifespan


def main() -> None:
    st.set_page_config(page_title="What Matters", page_icon=str(shell.ICON), layout="wide")
    pages = [st.Page(path, title=title, default=title == "Data") for title, path in shell.PAGES.items()]
    shell.run(st.navigation(pages, position="top"))


app = st.App(
    main, lifespan=lifespan, routes=ROUTES, middleware=[Middleware(VisitorCookie)], on_script_error=shell.show_failure
)
