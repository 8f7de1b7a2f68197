"""The dashboard's entry point: `streamlit run app.py`."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

import streamlit as st

# A checkout need not be installed, nor be in a folder of the package's name.
if "whatmatters" not in sys.modules:
    package = ModuleSpec("whatmatters", None)
    package.submodule_search_locations = [str(Path(__file__).resolve().parent)]
    sys.modules["whatmatters"] = module_from_spec(package)

from whatmatters.components import shell
from whatmatters.components.server.lifecycle import MIDDLEWARE, ROUTES, lifespan


def main() -> None:
    st.set_page_config(page_title="What Matters", page_icon=str(shell.ICON), layout="wide")
    pages = [st.Page(path, title=title, default=title == "Data") for title, path in shell.PAGES.items()]
    shell.run(st.navigation(pages, position="top"))


app = st.App(main, lifespan=lifespan, routes=ROUTES, middleware=MIDDLEWARE, on_script_error=shell.show_failure)
