"""What the suites and the agents share."""

import os
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

loopback = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Episode:
    """One task, ready for an agent."""

    goal: str
    url: str
    # Takes the agent's answer, and looks at the site's own data.
    passed: Callable[[str], bool]
    secrets: dict[str, str] = field(default_factory=dict)
    # A site that scores itself can end the episode before the agent does.
    over: Callable[[], bool] = lambda: False


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(command: list[str], url: str, log: Path, **options: Any) -> Iterator[None]:
    """Run a server for the length of a block, which starts once the URL answers."""
    with (
        log.open("a") as output,
        subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not answers(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.2)
            yield
        finally:
            # The whole group, since a command may be a script that starts the server.
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)


def answers(url: str) -> bool:
    try:
        loopback.open(url, timeout=30).close()
    except OSError:
        return False
    return True


def says(text: str, *words: str) -> bool:
    return all(word.lower() in text.lower() for word in words)
