"""MiniWoB++ tasks, named task/seed, which score themselves."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bench.apps.episode import Episode
from bench.loopback import Files, chromium, hosting

# The page starts its own episode and reports to the server, so every agent gets the same
# page. It hides the score and the cover, a click on which would start another problem.
HARNESS = """
<style>#reward-display,#click-canvas,#sync-task-cover{display:none!important}</style>
<script>addEventListener("load", () => setTimeout(() => {
  const report = (facts) => {
    const request = new XMLHttpRequest();
    request.open("POST", "/", false);
    request.send(JSON.stringify(facts));
  };
  const end = core.endEpisode;
  core.endEpisode = (...args) => { end(...args); report({reward: WOB_RAW_REWARD_GLOBAL}); };
  core.EPISODE_MAX_TIME = 36e6;
  Math.seedrandom(SEED);
  core.startEpisodeReal();
  const said = core.getUtterance();
  report({goal: said.utterance ?? said});
}));</script>
"""


def pages() -> Path:
    package = find_spec("miniwob")
    if package is None or package.origin is None:
        raise SystemExit("MiniWoB++ is missing: pip install --no-deps miniwob")
    return Path(package.origin).parent / "html"


def tasks() -> list[str]:
    return sorted(page.stem for page in pages().glob("miniwob/*.html"))


@contextmanager
def start(name: str, folder: Path) -> Iterator[Episode]:
    task, _, seed = name.partition("/")
    path = f"/miniwob/{task}.html"
    page = (pages() / path[1:]).read_bytes() + HARNESS.replace("SEED", str(int(seed))).encode()
    facts: dict[str, Any] = {}

    class Handler(Files):
        def do_GET(self) -> None:
            if self.path != path:
                super().do_GET()
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(page)

        def do_POST(self) -> None:
            report = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            for key, value in report.items():
                facts.setdefault(key, value)  # A reload gives no second chance.
            self.send_response(204)
            self.end_headers()

    with hosting(partial(Handler, directory=str(pages()))) as site:
        url = site + path
        # A first visit learns the instruction, which the seed fixes.
        visit = [*chromium(folder / "first"), "--virtual-time-budget=2000", "--dump-dom", url]
        subprocess.run(visit, check=True, capture_output=True, timeout=120)
        yield Episode(facts["goal"], url, lambda _: facts.get("reward") == 1, over=lambda: "reward" in facts)
