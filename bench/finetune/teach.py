"""Have a scripted teacher do invented tasks through Legwork, so that LEGWORK_HOME holds some to export."""

import argparse
import json
import os
import subprocess
from urllib.parse import urlsplit

from bench.finetune.lessons import Lesson, Page, lessons
from bench.loopback import LEGWORK, Headers, browser, listening, scratch
from bench.replay.rig import Json


class Teacher:
    """Serves page N of lesson L at /L/N, and is the remote planner too."""

    def __init__(self, course: list[Lesson]) -> None:
        self.pages = {f"/{i}/{n}": page for i, lesson in enumerate(course) for n, page in enumerate(lesson.pages)}

    def __call__(self, method: str, path: str, _headers: Headers, sent: bytes) -> tuple[int, Headers, bytes]:
        if method == "POST":
            situation = json.loads(sent)
            return 200, [], json.dumps(plan(self.pages[urlsplit(situation["url"]).path], situation)).encode()
        if page := self.pages.get(urlsplit(path).path):
            return 200, [("Content-Type", "text/html")], f"<!doctype html><title>Site</title>{page.html}".encode()
        return 404, [], b""


def plan(page: Page, situation: Json) -> Json:
    refs = {control["name"]: control["ref"] for control in situation["view"]["controls"]}
    actions = [
        {"do": verb, "ref": refs[name] if name else "", {"press": "key", "done": "answer"}.get(verb, "text"): text}
        for verb, name, text in page.moves
    ]
    return {"note": page.note, "actions": actions}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    course = lessons(args.tasks, args.seed)
    with scratch() as folder, browser(folder) as endpoint, listening(Teacher(course)) as site:
        rows = folder / "lessons.jsonl"
        with rows.open("w") as file:
            for i, lesson in enumerate(course):
                print(json.dumps({"goal": lesson.goal, "url": f"{site}/{i}/0"}), file=file)
        command = [LEGWORK, "batch", str(rows), "--replay=false", f"--planner-url={site}", "--url={url}", "{goal}"]
        raise SystemExit(subprocess.call(command, env=os.environ | {"LEGWORK_BROWSER_URL": endpoint}))


if __name__ == "__main__":
    main()
