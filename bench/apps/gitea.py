"""Tasks on Gitea, checked in its database."""

import base64
import json
import os
import shutil
import sqlite3
import subprocess
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from bench.apps.episode import Episode, says
from bench.loopback import direct, free_port, serving

PASSWORD = "fern-Copper-52"
LOG_IN = "Sign in as noor with the password {{PASSWORD}}"

SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LANDING_PAGE = explore
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
[cron.update_checker]
ENABLED = false
"""

REPOSITORIES = {
    "tide-tables": "Predicts high water for 212 ports",
    "crane-control": "Firmware for the Liebherr dock crane",
    "invoices": "Monthly billing scripts",
}
ISSUES = [
    ("tide-tables", "Wrong time zone for Lisbon", "It first appeared in version 3.8.1."),
    ("tide-tables", "Add a dark theme", "The night shift asked for it."),
    ("crane-control", "Brake sensor drifts", "The replacement part is BX-9041."),
    ("invoices", "Rounding error in totals", "Reported by the customer Nordfisk."),
]

# Tells whether the database has a row for "SELECT 1 FROM" and the text given.
Has = Callable[[str], bool]
Task = tuple[str, Callable[[Has, str], bool]]

TUNING: dict[str, Task] = {
    "git-part": (
        "In the crane-control repository, which replacement part does the issue about the brake sensor name?",
        lambda _, a: says(a, "BX-9041"),
    ),
    "git-new-repo": (
        f"{LOG_IN} and create a repository named buoys.",
        lambda has, _: has("repository WHERE name = 'buoys'"),
    ),
    "git-new-issue": (
        f"{LOG_IN} and open an issue titled 'Missing VAT line' in the invoices repository.",
        lambda has, _: has("issue WHERE name = 'Missing VAT line' AND repo_id = 3"),
    ),
}

TEST: dict[str, Task] = {
    "git-ports": ("How many ports does tide-tables cover?", lambda _, a: says(a, "212")),
    "git-version": (
        "In which version did the Lisbon time zone issue of tide-tables first appear?",
        lambda _, a: says(a, "3.8.1"),
    ),
    "git-customer": (
        "Which customer reported the rounding issue in the invoices repository?",
        lambda _, a: says(a, "Nordfisk"),
    ),
    "git-register": (
        "Register an account named pavel with the email pavel@harbour.example and the password {{PASSWORD}}.",
        lambda has, _: has("user WHERE name = 'pavel' AND email = 'pavel@harbour.example'"),
    ),
    "git-sign-in": (f"{LOG_IN}.", lambda has, _: has("user WHERE id = 1 AND last_login_unix > 0")),
    "git-star": (
        f"{LOG_IN} and star the tide-tables repository.",
        lambda has, _: has("star WHERE repo_id = 1"),
    ),
    "git-comment": (
        f"{LOG_IN} and comment 'Planned for May' on the dark theme issue of tide-tables.",
        lambda has, _: has("comment WHERE issue_id = 2 AND content LIKE 'Planned for May%'"),
    ),
    "git-close": (
        f"{LOG_IN} and close the rounding issue in the invoices repository.",
        lambda has, _: has("issue WHERE id = 4 AND is_closed"),
    ),
    "git-location": (
        f"{LOG_IN} and set the location in my profile settings to Bergen.",
        lambda has, _: has("user WHERE id = 1 AND location = 'Bergen'"),
    ),
    "git-organization": (
        f"{LOG_IN} and create an organization named pilots.",
        lambda has, _: has("user WHERE name = 'pilots' AND type = 1"),
    ),
}


def post(url: str, path: str, **body: object) -> None:
    login = base64.b64encode(f"noor:{PASSWORD}".encode()).decode()
    headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
    direct.open(urllib.request.Request(f"{url}api/v1/{path}", json.dumps(body).encode(), headers)).close()


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    program = shutil.which("gitea")
    if not program:
        raise SystemExit("Gitea is missing: put gitea, which conda-forge has, on the PATH")
    port = free_port()
    url, settings = f"http://127.0.0.1:{port}/", folder / "app.ini"
    settings.write_text(SETTINGS.format(port=port, folder=folder))
    options: dict[str, Any] = {"env": {"PATH": os.environ["PATH"], "HOME": folder}, "cwd": folder}
    if os.geteuid() == 0:  # Gitea does not run as root.
        options["user"] = "nobody"
        options["env"]["USER"] = "nobody"
        program = str(shutil.copy(program, folder))  # Its own folder may be closed to that user.
        for path in folder, settings:
            shutil.chown(path, "nobody")
    gitea = [program, "--work-path", str(folder), "--config", str(settings)]
    account = f"--username noor --password {PASSWORD} --email noor@harbour.example"
    for command in "migrate", f"admin user create {account} --must-change-password=false":
        subprocess.run([*gitea, *command.split()], check=True, capture_output=True, **options)
    with serving([*gitea, "web"], url, folder / "gitea.log", **options):
        for name, description in REPOSITORIES.items():
            post(url, "user/repos", name=name, description=description, auto_init=True, readme="Default")
        for name, title, text in ISSUES:
            post(url, f"repos/noor/{name}/issues", title=title, body=text)
        yield url


@contextmanager
def start(name: str, folder: Path) -> Iterator[Episode]:
    goal, check = (TUNING | TEST)[name]

    def has(rows: str) -> bool:
        with closing(sqlite3.connect(folder / "gitea.db")) as database:
            return database.execute(f"SELECT 1 FROM {rows}").fetchone() is not None

    with serve(folder) as url:
        secrets = {"PASSWORD": PASSWORD} if "{{PASSWORD}}" in goal else {}
        yield Episode(goal, url, lambda answer: check(has, answer), secrets)
