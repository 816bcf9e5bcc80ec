"""Runs an agent on an episode, in a fresh Chromium that reaches only loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from bench.apps.episode import Episode
from bench.loopback import LEGWORK, browser

PEER = [sys.executable, "-m", "bench.eval.peer"]
# All take the same flags, and print the same JSON when they end or are interrupted.
COMMANDS = {"legwork": [LEGWORK, "run", "--json"], "browser-use": PEER, "browser-use-flash": [*PEER, "--flash"]}


def attempt(agent: str, episode: Episode, steps: int, folder: Path, log: Path) -> dict[str, Any]:
    command = [*COMMANDS[agent], f"--url={episode.url}", f"--max-steps={steps}"]
    command += [f"--secret={name}={value}" for name, value in episode.secrets.items()]
    command += ["--", episode.goal]
    printed = folder / "result.json"
    with browser(folder) as endpoint, log.open("w") as progress, printed.open("w") as output:
        env = os.environ | {"LEGWORK_BROWSER_URL": endpoint, "LEGWORK_HOME": str(folder / "home")}
        began = time.monotonic()
        with subprocess.Popen(command, env=env, stdout=output, stderr=progress) as process:
            while process.poll() is None and not episode.over():
                time.sleep(0.1)
            seconds = time.monotonic() - began
            process.send_signal(signal.SIGINT)
    result = json.loads(printed.read_text().strip().rpartition("\n")[2] or "{}")
    # A model that is down or not set up says nothing about the agent.
    if not episode.over() and result.get("status") in (None, "queued", "running"):
        raise SystemExit(f"{agent} could not go on:\n{log.read_text()[-2000:]}")
    return {
        "passed": episode.passed(result["answer"]),
        "status": result["status"],
        "answer": result["answer"],
        "steps": result["steps"],
        "input_tokens": result["usage"]["input_tokens"],
        "output_tokens": result["usage"]["output_tokens"],
        "seconds": round(seconds, 1),
    }
