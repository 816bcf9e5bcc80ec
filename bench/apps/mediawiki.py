"""Debian's MediaWiki, whose skins each have markup of their own."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.loopback import free_port, serving

CODE = Path(os.environ.get("MEDIAWIKI", "/usr/share/mediawiki"))
PASSWORD = "plum-Orbit-77"
SKINS = ["vector", "monobook", "timeless", "vector-2022"]
SETTINGS = """
$wgServer = 'http://' . ($_SERVER['HTTP_HOST'] ?? 'localhost');
$wgDefaultSkin = trim(file_get_contents(__DIR__ . '/skin'));
$wgAccountCreationThrottle = []; $wgRateLimits = []; $wgJobRunRate = 0; $wgCachePages = false;
$wgEnableEmail = false; $wgPingback = false; $wgCacheDirectory = __DIR__ . '/cache';
"""
PAGES = {
    "Main Page": "Welcome to the staff wiki.\n* [[Office]]\n* [[Team]]\n* [[Meetings]]",
    "Office": "We are at 18 Quay Street.",
    "Meetings": "The weekly meeting is on Tuesday.",
    "Team": '{| class="wikitable"\n! Name !! Job !! Extension\n|-\n| Ines Duarte || Payroll || 4417\n'
    "|-\n| Tom Weller || Security || 4452\n|-\n| Yuki Mori || Design || 4489\n|}",
}


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    if not CODE.exists():
        raise SystemExit("MediaWiki is missing: apt-get install mediawiki php-sqlite3, or set MEDIAWIKI to its folder")
    address, settings = f"127.0.0.1:{free_port()}", folder / "LocalSettings.php"
    env = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script: str, *args: str, text: str = "") -> None:
        command = ["php", f"{CODE}/maintenance/{script}.php", *args]
        subprocess.run(command, env=env, input=text.encode(), check=True, capture_output=True)

    places = [f"--dbpath={folder}", f"--confpath={folder}", "--scriptpath=", f"--server=http://{address}"]
    maintain("install", "--dbtype=sqlite", "--dbname=wiki", *places, f"--pass={PASSWORD}", "Harbour", "Mara")
    settings.write_text(settings.read_text() + SETTINGS)
    (folder / "skin").write_text(SKINS[0])
    for title, text in reversed(PAGES.items()):  # A page must exist before a link to it is cached.
        maintain("edit", title, text=text)
    url = f"http://{address}/index.php?title=Main_Page"
    php = ["php", "-d", "opcache.enable_cli=1", "-S", address, "-t", str(CODE)]
    with serving(php, url, folder / "php.log", env=env):
        yield url
