"""Serve pages on loopback, and run a command with their addresses as its last arguments.

They are the HTML files under the folder that PAGES names, or else pages of three self-hosted apps.
"""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit

from bench.apps import dokuwiki, gitea, mediawiki
from bench.loopback import Files, Handler, Headers, hosting, listening, scratch
from bench.replay.rig import Redesigner

# Of each app: a short page, a form, a list and a long page. No edit form, since the first visit locks it.
DOKUWIKI = ["?id=start", "?do=register", "?do=index", "?id=syntax"]
GITEA = ["noor/tide-tables", "user/sign_up", "noor/tide-tables/issues", "api/swagger"]
MEDIAWIKI = [f"?title={name}" for name in ("Team", "Special:CreateAccount", "Special:SpecialPages", "Special:Version")]
SYNTAX_GUIDE = Path("/var/lib/dokuwiki/data/pages/wiki/syntax.txt")


def of_folder(folder: Path, stack: ExitStack) -> list[str]:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".html", ".htm"))
    # Beside a saved page, a browser keeps its frames in NAME_files.
    names = [path.relative_to(folder).as_posix() for path in files if not path.parent.name.endswith("_files")]
    if not names:
        raise SystemExit(f"there is no .html file under {folder}: set PAGES to a folder of saved pages, or unset it")
    site = stack.enter_context(hosting(partial(Files, directory=str(folder))))
    return [f"{site}/{quote(name)}" for name in names]


def frozen(app: str) -> Handler:
    """Give every tool the same reply, though an app prints the time that each took it."""
    forward = Redesigner(app)
    replies: dict[tuple[str, str, bytes], tuple[int, Headers, bytes]] = {}

    def handle(method: str, path: str, headers: Headers, sent: bytes) -> tuple[int, Headers, bytes]:
        if (method, path, sent) not in replies:
            replies[method, path, sent] = forward(method, path, headers, sent)
        return replies[method, path, sent]

    return handle


def of_apps(stack: ExitStack) -> list[str]:
    folders = [stack.enter_context(scratch()) for _ in range(3)]
    apps = zip((dokuwiki, gitea, mediawiki), folders, strict=True)
    homes = [stack.enter_context(app.serve(folder)) for app, folder in apps]
    shutil.copy(SYNTAX_GUIDE, folders[0] / "data/pages")
    fronts = [stack.enter_context(listening(frozen(home))) + urlsplit(home).path for home in homes]
    paths = zip(fronts, (DOKUWIKI, GITEA, MEDIAWIKI), strict=True)
    return [urljoin(home, path) for home, own in paths for path in own]


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    with ExitStack() as stack:
        folder = os.environ.get("PAGES")
        urls = of_folder(Path(folder).expanduser(), stack) if folder else of_apps(stack)
        raise SystemExit(subprocess.call([*sys.argv[1:], *urls]))


if __name__ == "__main__":
    main()
