"""The real server on loopback, and Chromium."""

import asyncio
import shutil
import socket
from contextlib import asynccontextmanager

import uvicorn
from playwright.async_api import async_playwright

from gateway.web.console import Demo
from tests.support.gateway import running

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@asynccontextmanager
async def served(settings, encoders, **wiring):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        settings = settings.model_copy(update={"public_url": url})
        async with running(settings, encoders, **wiring) as site:
            site.app.state.demo = Demo()
            server = uvicorn.Server(uvicorn.Config(site.app, lifespan="off", log_config=None))
            serving = asyncio.create_task(server.serve([listening]))
            try:
                yield site
            finally:
                server.should_exit = True
                await serving


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM)
        try:
            yield browser
        finally:
            await browser.close()


async def window(browser, site, reviewer=None, **options):
    """A page in a browser profile of its own, signed in if a reviewer is given."""
    context = await browser.new_context(base_url=site.gateway.settings.public_url, **options)
    page = await context.new_page()
    if reviewer:
        await page.goto(site.gateway.tokens.sign_in_link(None, reviewer.name))
        await page.get_by_role("button").click()
        await page.wait_for_url("**/console/")
    return page
