"""Runs browser-use with the flags, settings and output of `legwork run --json`.

The model must be on an OpenAI-compatible server at LEGWORK_MODEL_URL.
"""

import argparse
import asyncio
import json
import os
import signal
from contextlib import suppress

from bench.browser_use_peer import load

# Generous, so that a model on a CPU never loses by the clock.
SECONDS = 3600


async def run(args: argparse.Namespace) -> dict[str, object]:
    os.environ["BROWSER_USE_CONFIG_DIR"] = os.environ["LEGWORK_HOME"]
    peer = load()

    goal = args.goal
    # Plain values are easier for a small model than browser-use's secret tags.
    for secret in args.secret:
        name, _, value = secret.partition("=")
        goal = goal.replace("{{" + name + "}}", value)
    agent = peer.Agent(
        task=goal,
        llm=peer.ChatOpenAI(
            model=os.environ["LEGWORK_MODEL"].partition("/")[2],
            base_url=os.environ["LEGWORK_MODEL_URL"],
            api_key=os.environ.get("LEGWORK_MODEL_KEY", "none"),
            timeout=SECONDS,
        ),
        browser=peer.Browser(cdp_url=os.environ["LEGWORK_BROWSER_URL"], enable_default_extensions=False),
        # With no way to run a script, which could win any MiniWoB++ task, or to search the web.
        tools=peer.Tools(exclude_actions=["evaluate", "search"]),
        initial_actions=[{"navigate": {"url": args.url, "new_tab": False}}],
        directly_open_url=False,
        flash_mode=args.flash,
        use_vision=False,
        use_judge=False,
        llm_timeout=SECONDS,
        step_timeout=SECONDS,
        enable_signal_handler=False,
    )
    work = asyncio.create_task(agent.run(max_steps=args.max_steps))
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, work.cancel)
    with suppress(asyncio.CancelledError):
        await work
    calls = [entry.usage for entry in agent.token_cost_service.usage_history]
    done = agent.history.is_done()
    return {
        "status": "done" if done else "failed" if calls else "queued",
        "answer": (done and agent.history.final_result()) or "",
        "steps": min(len(calls), args.max_steps),
        "usage": {
            "input_tokens": sum(call.prompt_tokens for call in calls),
            "output_tokens": sum(call.completion_tokens for call in calls),
        },
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goal")
    parser.add_argument("--url", required=True)
    parser.add_argument("--max-steps", type=int, required=True)
    parser.add_argument("--secret", action="append", default=[])
    parser.add_argument("--flash", action="store_true", help="use its short prompt")
    print(json.dumps(asyncio.run(run(parser.parse_args()))))
