"""Drives browser-use for the Chromium at the address given. Each line of input is an address to open, or "view"."""

import asyncio
import json
import os
import sys
from typing import Any

from bench.browser_use_peer import load

# Its agent cuts the list of elements here.
MOST_CHARACTERS = 40_000
# What its agent passes on from its profile.
SETTINGS = "cross_origin_iframes", "paint_order_filtering", "max_iframes", "max_iframe_depth"


async def view(dom: Any) -> str:
    """Return the page as its agent's prompt has it, with no time spent on a screenshot or on waiting."""
    state, *_ = await dom.get_serialized_dom_tree()
    return str(state.llm_representation())[:MOST_CHARACTERS]


async def main() -> None:
    os.environ["BROWSER_USE_SETUP_LOGGING"] = "false"
    screen = {"width": 1280, "height": 800}
    browser = load().Browser(cdp_url=sys.argv[1], enable_default_extensions=False, headless=True, viewport=screen)
    await browser.start()
    settings = {name: getattr(browser.browser_profile, name) for name in SETTINGS}
    dom = load("browser_use.dom.service").DomService(browser, **settings)
    while request := (await asyncio.to_thread(sys.stdin.readline)).strip():
        try:
            reply = {"text": await (view(dom) if request == "view" else browser.navigate_to(request))}
        except Exception as error:  # One bad page must not end the run.
            reply = {"error": f"browser-use: {error!r}"}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
