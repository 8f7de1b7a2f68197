"""The box that names a Dask cluster, and who is allowed to."""

import os

import streamlit as st

from whatmatters.analysis.study.study import Study

from ..server.middleware import host_name
from ..session import waiting
from .controls import bound

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PROXY_HEADERS = ("X-Forwarded-For", "Forwarded")


def cluster_box() -> None:
    """A cluster can run code on the server, so on a shared one only its owner names it."""
    worker = waiting.worker()
    if is_shared() or waiting.CLUSTER_VARIABLE in os.environ:
        if worker.cluster:
            st.caption("Refits run on the cluster that this server was started with.")
        return

    def use(study: Study, address: str) -> Study:
        worker.cluster = address.strip() or None
        waiting.resume()
        return study

    bound(
        st.text_input, "Dask cluster for refits", worker.cluster or "", use, placeholder="tcp://host:8786",
        help="Your table is sent to this cluster. Leave it empty to compute here.", width=360,
    )  # fmt: skip


def is_shared() -> bool:
    headers = st.context.headers
    return (
        st.get_option("server.address") not in LOOPBACK
        or host_name(str(headers.get("Host", "localhost"))) not in LOOPBACK
        or any(name in headers for name in PROXY_HEADERS)
    )
