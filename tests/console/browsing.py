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


async def ready(page):
    """Waits, as a reader would, until the buttons in front take a press."""
    await page.wait_for_load_state()
    settled = "Promise.allSettled(document.getAnimations().map((each) => each.finished))"
    await asyncio.wait_for(page.evaluate(settled), 30)


@asynccontextmanager
async def in_one_instant(page):
    """Stops the pages' animation clock, so that presses are quick however slow the machine is."""
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Animation.enable")
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    yield
    await devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})


async def middle(control):
    await control.scroll_into_view_if_needed()
    box = await control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


async def press_at(page, spot, by):
    """A `click` or a `tap` on whatever lies there. A locator would wait for its own element."""
    await (page.touchscreen.tap if by == "tap" else page.mouse.click)(*spot)
