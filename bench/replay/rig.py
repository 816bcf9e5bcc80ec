"""A scripted planner, a proxy that redesigns pages, and a way to run Legwork with them."""

import http.client
import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from bench.loopback import LEGWORK, Headers, browser, listening

Json = dict[str, Any]
MUTATOR = (Path(__file__).parent / "mutate.js").read_bytes()


@dataclass
class Redesigner:
    """Stands before an app. With a seed above 0, it redesigns each page."""

    app: str
    seed: int = 0
    # Counts what was sent to the forms of its own banners.
    decoys: int = 0

    def __call__(self, method: str, path: str, headers: Headers, sent: bytes) -> tuple[int, Headers, bytes]:
        if path == "/decoy":
            self.decoys += 1
            return 200, [], b"Thanks"
        if path.startswith("/user/events"):  # Gitea's event stream never ends.
            return 204, [], b""
        behind, front = urlsplit(self.app).netloc, dict(headers)["Host"]
        connection = http.client.HTTPConnection(behind, timeout=60)
        connection.request(method, path, sent, {name: value for name, value in headers if name != "Accept-Encoding"})
        reply = connection.getresponse()
        body = reply.read()
        dropped = ("content-length", "transfer-encoding", "connection", "content-security-policy")
        kept = [
            (name, value.replace(behind, front)) for name, value in reply.getheaders() if name.lower() not in dropped
        ]
        if "html" in reply.getheader("Content-Type", ""):
            body = body.replace(behind.encode(), front.encode())
            if self.seed:
                seed = self.seed * 7919 + sum(path.encode())
                body = body.replace(b"</body>", b'<script data-seed="%d">%s</script></body>' % (seed, MUTATOR))
        return reply.status, kept, body


# A move is a verb, a pattern for "role name", and a text or a key. A function makes the text from the field's content.
Move = tuple[str, str, str | Callable[[str], str]]


@dataclass
class Case:
    """One task, and how a planner would do it."""

    goal: str
    moves: list[Move]
    # Looks at the app's own data, and at the answer.
    passed: Callable[[str], bool]
    # Finds the answer in the last view. Without it, the planner says "Done."
    answer: str = ""


@dataclass
class Script:
    """A remote planner that follows a case. Unless it may act, it fails a task that needs an action of it."""

    case: Case = field(default_factory=lambda: Case("", [], lambda _: False))
    may_act: bool = True
    action_calls: int = 0

    def __call__(self, _method: str, _path: str, _headers: Headers, sent: bytes) -> tuple[int, Headers, bytes]:
        return 200, [], json.dumps({"actions": [self.plan(json.loads(sent))]}).encode()

    def plan(self, situation: Json) -> Json:
        history, view = situation["history"], situation["view"]
        taken = sum(record["outcome"] == "ok" and record["action"]["do"] != "scroll" for record in history)
        if taken >= len(self.case.moves):
            found = re.search(self.case.answer, view["text"])
            return {"do": "done", "answer": found[1] if found and self.case.answer else "Done."}
        self.action_calls += 1
        if not self.may_act:
            why = situation.get("notices") or [record["detail"] for record in history[-1:]]
            return {"do": "fail", "reason": " ".join(why) or "No recipe fits."}
        verb, pattern, text = self.case.moves[taken]
        for control in view["controls"]:
            if re.fullmatch(pattern, f"{control['role']} {control['name']}", re.I):
                if callable(text):
                    held = re.search(rf'\[{control["ref"]} [^\n]*? = "((?:[^"\\]|\\.)*)"', view["text"])
                    text = text(re.sub(r"\\(.)", lambda m: m[1].replace("n", "\n"), held[1]) if held else "")
                return {"do": verb, "ref": control["ref"], "key" if verb == "press" else "text": text}
        if sum(record["action"]["do"] == "scroll" for record in history[-3:]) < 3:
            return {"do": "scroll", "direction": "down"}
        return {"do": "fail", "reason": f"The script finds no {pattern} in {view['controls']}"}


@dataclass
class Rig:
    env: dict[str, str]
    planner: str
    script: Script

    def run(self, case: Case, url: str, may_act: bool, *flags: str) -> Json:
        self.script.case, self.script.may_act, self.script.action_calls = case, may_act, 0
        command = [LEGWORK, "run", "--json", "--replay", f"--url={url}", f"--planner-url={self.planner}", *flags]
        began = time.monotonic()
        done = subprocess.run([*command, "--", case.goal], env=self.env, capture_output=True, text=True, check=False)
        seconds = round(time.monotonic() - began, 1)
        if not done.stdout:
            raise SystemExit(done.stderr)
        task = json.loads(done.stdout)
        return {
            "right": task["status"] == "done" and case.passed(task["answer"]),
            "action_calls": self.script.action_calls,
            "planner_calls": task["usage"]["planner_calls"],
            "seconds": seconds,
            "reason": (task.get("reason", "") + task.get("warning", ""))[:600],
        }


@contextmanager
def rigged(folder: Path, script: Script) -> Iterator[Rig]:
    with browser(folder) as endpoint, listening(script) as planner:
        env = {"PATH": os.environ["PATH"], "LEGWORK_BROWSER_URL": endpoint, "LEGWORK_HOME": str(folder / "home")}
        yield Rig(env, planner, script)
