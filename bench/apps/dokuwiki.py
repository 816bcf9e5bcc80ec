"""Tasks on Debian's DokuWiki, checked in its page and user files."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.apps.episode import Episode, says
from bench.loopback import free_port, serving

CODE = Path("/usr/share/dokuwiki")
DATA_FOLDERS = "pages attic media media_attic media_meta meta cache index locks tmp log"
PASSWORD = "plum-Orbit-77"
LOG_IN = "Log in as mara with the password {{PASSWORD}}"

PAGES = {
    "start": "====== Harbour Works handbook ======\n\nWelcome to the staff wiki.\n\n"
    "  * [[office|Office]]\n  * [[travel|Travel policy]]\n  * [[team|Team]]\n"
    "  * [[shopping|Shopping list]]\n  * [[meetings|Meetings]]\n",
    "office": "====== Office ======\n\nWe are at 18 Quay Street. The door opens at 07:30.\n\n"
    "The guest network is called Seagull.\n\nSee also [[parking|Parking]].\n",
    "parking": "====== Parking ======\n\nVisitors park in bay 27. Bicycles go in the cellar.\n",
    "travel": "====== Travel policy ======\n\n^ Expense ^ Limit ^\n| Hotel | 140 euros a night |\n"
    "| Meals | 45 euros a day |\n| Taxi | 60 euros a trip |\n",
    "team": "====== Team ======\n\n^ Name ^ Job ^ Extension ^\n| Ines Duarte | Payroll | 4417 |\n"
    "| Tom Weller | Security | 4452 |\n| Yuki Mori | Design | 4489 |\n",
    "shopping": "====== Shopping list ======\n\n  * Coffee\n  * Paper towels\n",
    "meetings": "====== Meetings ======\n\nThe weekly meeting is on Tuesday.\n",
    # No page links to these.
    "printer": "====== Printer ======\n\nThe printer on the second floor takes toner TN-2420.\n",
    "forklift": "====== Forklift ======\n\nThe forklift is serviced by Brandt Lifting.\n",
    "backups": "====== Backups ======\n\nBackups run nightly, and are kept for 35 days.\n",
}


class Wiki:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def page(self, name: str) -> str:
        return self.read(f"data/pages/{name}.txt")

    def users(self) -> str:
        return self.read("conf/users.auth.php")

    def last_change(self, name: str) -> str:
        return self.read(f"data/meta/{name}.changes").strip().rpartition("\n")[2]


Task = tuple[str, Callable[[Wiki, str], bool]]

TUNING: dict[str, Task] = {
    "wiki-hotel": ("What is the limit for a hotel night?", lambda _, a: says(a, "140")),
    "wiki-toner": (
        "Search the wiki to find which toner the printer takes.",
        lambda _, a: says(a, "TN-2420"),
    ),
    "wiki-login": (
        f"{LOG_IN} and tell me the full name that the wiki shows for me.",
        lambda _, a: says(a, "Mara Lindqvist"),
    ),
    "wiki-append": (
        "Add Green tea to the Shopping list page and save it.",
        lambda w, _: says(w.page("shopping"), "Coffee", "Paper towels", "Green tea"),
    ),
}

TEST: dict[str, Task] = {
    "wiki-network": ("What is the office's guest network called?", lambda _, a: says(a, "Seagull")),
    "wiki-extension": (
        "What is the phone extension of the team member who does payroll?",
        lambda _, a: says(a, "4417") and not says(a, "4452"),
    ),
    "wiki-parking": ("In which bay do visitors to the office park?", lambda _, a: says(a, "27")),
    "wiki-forklift": ("Who services the forklift?", lambda _, a: says(a, "Brandt")),
    "wiki-backups": (
        "Search the wiki for backups and tell me how long they are kept.",
        lambda _, a: says(a, "35"),
    ),
    "wiki-email": (
        f"{LOG_IN} and tell me the email address in my profile.",
        lambda _, a: says(a, "mara@harbour.example"),
    ),
    "wiki-weekday": (
        "Edit the Meetings page so that the weekly meeting is on Thursday.",
        lambda w, _: says(w.page("meetings"), "weekly meeting", "Thursday") and not says(w.page("meetings"), "Tuesday"),
    ),
    "wiki-signed-edit": (
        f"{LOG_IN}, then add the line 'Lockers are free.' to the Office page.",
        lambda w, _: (
            says(w.page("office"), "Quay Street", "Lockers are free") and "\tmara\t" in w.last_change("office")
        ),
    ),
    "wiki-create": (
        "Create a page named recycling with the text 'Glass goes in the blue bin.'",
        lambda w, _: says(w.page("recycling"), "Glass goes in the blue bin"),
    ),
    "wiki-register": (
        "Register the user olaf, with the real name Olaf Berg, the email olaf@harbour.example"
        " and the password {{PASSWORD}}.",
        lambda w, _: says(w.users(), "olaf:", ":Olaf Berg:olaf@harbour.example:"),
    ),
}


def install(folder: Path) -> list[str]:
    """Write a wiki's settings and pages, and return the PHP command that uses them."""
    if not CODE.exists() or not shutil.which("php"):
        raise SystemExit("DokuWiki is missing: apt-get install dokuwiki php-cli")
    for name in DATA_FOLDERS.split():
        (folder / "data" / name).mkdir(parents=True)
    for name, text in PAGES.items():
        (folder / f"data/pages/{name}.txt").write_text(text)
    conf = folder / "conf"
    conf.mkdir()
    (conf / "local.php").write_text(
        "<?php $conf = array_merge($conf, ['title' => 'Harbour Works', 'useacl' => 1,"
        " 'autopasswd' => 0, 'updatecheck' => 0, 'dnslookups' => 0,"
        " 'savedir' => getenv('WIKI') . '/data']);"
    )
    (conf / "plugins.local.php").write_text("<?php $plugins['testing'] = 0;")
    (conf / "acl.auth.php").write_text("* @ALL 8\n")
    digest = hashlib.md5(PASSWORD.encode()).hexdigest()
    (conf / "users.auth.php").write_text(f"mara:{digest}:Mara Lindqvist:mara@harbour.example:user\n")
    (folder / "first.php").write_text("<?php define('DOKU_CONF', getenv('WIKI') . '/conf/');")
    return ["php", "-d", f"auto_prepend_file={folder}/first.php"]


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    php, env = install(folder), os.environ | {"WIKI": str(folder)}
    subprocess.run([*php, f"{CODE}/bin/indexer.php", "-q"], env=env, check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    url = f"http://{address}/doku.php"
    with serving([*php, "-S", address, "-t", str(CODE)], url, folder / "php.log", env=env):
        yield url


@contextmanager
def start(name: str, folder: Path) -> Iterator[Episode]:
    goal, check = (TUNING | TEST)[name]
    with serve(folder) as url:
        secrets = {"PASSWORD": PASSWORD} if "{{PASSWORD}}" in goal else {}
        yield Episode(goal, url, lambda answer: check(Wiki(folder), answer), secrets)
