"""The system's Chromium, headless, for the tests that drive the web pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip
        stop("The browser tests need chromium on PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--no-proxy-server"])


@contextmanager
def tab(browser, origin, **options):
    """A fresh tab that can reach only `origin`, and whose pages must not try anything else."""
    strays = []

    def refuse(route):
        strays.append(route.request.url)
        route.abort()

    with browser.new_context(base_url=origin, **options) as context:
        context.set_default_timeout(60_000)
        context.route(lambda url: not url.startswith(f"{origin}/"), refuse)
        yield context.new_page()
    assert strays == []
