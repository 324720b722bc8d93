"""Reads and sets Streamlit's options."""

import tomllib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from streamlit.web.bootstrap import load_config_options

from ...settings import project_path

LOOPBACK_NAMES = ("localhost", "0.0.0.0", "127.0.0.1")


def base_path() -> str:
    base = str(st.get_option("server.baseUrlPath")).strip("/")
    return f"/{base}" if base else ""


def api_path() -> str:
    """Streamlit does not put its base path before custom routes."""
    return f"{base_path()}/api"


def listening_address() -> str:
    return st.get_option("server.address") or "localhost"


def allowed_hosts() -> list[str]:
    return list(st.get_option("server.allowedHosts"))


def is_foreign_origin(origin: str | None, host: str) -> bool:
    """Follows Streamlit's rules, up to the point where it would ask an outside host for this machine's address."""
    if origin is None or not st.get_option("server.enableCORS"):
        return False
    allowed = [*LOOPBACK_NAMES, st.get_option("browser.serverAddress"), *st.get_option("server.corsAllowedOrigins")]
    try:
        names = {urlsplit(place if "://" in place else f"//{place}").hostname for place in map(str.strip, allowed)}
        return urlsplit(origin).netloc != host and (urlsplit(origin).hostname or "") not in names
    except ValueError:
        return True


def configure(host: str, port: int | None, base: str | None) -> dict[str, Any]:
    """Applies the options, and returns them. Call it before `base_path`, or Streamlit reports a change of options."""
    stored = tomllib.loads((project_path(".streamlit") / "config.toml").read_text(encoding="utf-8"))
    config = dict(_flattened(stored)) | {
        "server.address": host,
        "server.headless": True,
        "logger.hideWelcomeMessage": True,  # Streamlit's own welcome looks up the machine's public address.
    }
    if port is not None:
        config["server.port"] = port
    if base is not None:
        config["server.baseUrlPath"] = base
    load_config_options(config)
    return config


def _flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
