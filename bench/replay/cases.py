"""The tasks on real apps. Each function gives them with the values of one round."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bench.apps import dokuwiki, gitea
from bench.apps.episode import says
from bench.replay.rig import Case, Move

PEOPLE = [("Ines Duarte", "4417"), ("Tom Weller", "4452"), ("Yuki Mori", "4489")]
NAMES = ["Olaf Berg", "Ana Maria Sousa", "Li Wei", "Seán O'Neill", "Zoë van Dijk"]
TEXTS = ["Lockers are free", "Bring a coat, and boots", "Tea & biscuits at 4", "The gate sticks", "Ask for Noor"]
WORDS = ["buoys", "ferries", "anchors", "pilots", "tugs"]


def values(n: int) -> tuple[str, str, str]:
    """Return a name, a text and a word that no other round has."""
    return NAMES[n % 5], f"{TEXTS[n % 5]} ({n})", f"{WORDS[n % 5]}{n}"


def click(pattern: str) -> Move:
    return "click", pattern, ""


def count(database: Path, rows: str, *args: str) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {rows}", args).fetchone()[0])


def extension(n: int) -> Case:
    person, number = PEOPLE[n % 3]
    goal = f"What is the phone extension of {person}?"
    return Case(goal, [click("link Team")], lambda answer: answer == number, rf"{person}\D*(\d+)")


def on_dokuwiki(folder: Path, _url: str, n: int) -> dict[str, Case]:
    wiki, (name, text, word) = dokuwiki.Wiki(folder), values(n)
    title, page = [("Shopping list", "shopping"), ("Office", "office"), ("Meetings", "meetings")][n % 3]
    expense, limit = [("Hotel", "140 euros a night"), ("Meals", "45 euros a day"), ("Taxi", "60 euros a trip")][n % 3]
    save, before = click("button Save"), wiki.page(page)
    log_in: list[Move] = [
        click("link Log In"),
        ("fill", "textbox Username", "mara"),
        ("fill", "textbox Password", "{{PASSWORD}}"),
        click("button Log In"),
    ]
    return {
        "append": Case(
            f"Add the line '{text}' to the {title} page.",
            [
                click(f"link {title}"),
                click("link Edit this page"),
                ("fill", "textbox wikitext", lambda old: f"{old.rstrip()}\n{text}"),
                save,
            ],
            lambda _: wiki.page(page).split() == f"{before} {text}".split(),
        ),
        "create": Case(
            f"Create a page named {word} with the text '{text}'.",
            [
                ("fill", r"\w+box Search", word),
                ("press", r"\w+box Search", "Enter"),
                click(f"link :?{word}"),
                ("fill", "textbox wikitext", text),
                save,
            ],
            lambda _: wiki.page(word) == text,
        ),
        "register": Case(
            f"Register the user {word}, with the real name {name}, the email {word}@harbour.example"
            " and the password {{PASSWORD}}.",
            [
                click("link Register"),
                ("fill", "textbox Username", word),
                ("fill", "textbox Password", "{{PASSWORD}}"),
                ("fill", "textbox once again", "{{PASSWORD}}"),
                ("fill", "textbox Real name", name),
                ("fill", "textbox E-Mail", f"{word}@harbour.example"),
                click("button Register"),
            ],
            lambda _: says(wiki.users(), f"\n{word}:", f":{name}:{word}@harbour.example:"),
        ),
        "profile": Case(
            f"{dokuwiki.LOG_IN} and change my email to {word}@quay.example.",
            [
                *log_in,
                click("link Update Profile"),
                ("fill", "textbox E-Mail", f"{word}@quay.example"),
                ("fill", "textbox Confirm current password", "{{PASSWORD}}"),
                save,
            ],
            lambda _: says(wiki.users(), f":Mara Lindqvist:{word}@quay.example:"),
        ),
        "extension": extension(n),
        "limit": Case(
            f"What is the travel limit for {expense}?",
            [click("link Travel policy")],
            lambda answer: answer == limit,
            rf"{expense}\W*(\d+ euros a \w+)",
        ),
    }


def on_gitea(folder: Path, url: str, n: int) -> dict[str, Case]:
    name, text, word = values(n)
    repository, title = list(gitea.REPOSITORIES)[n % 3], f"Check the {word}"
    gitea.post(url, f"repos/noor/{repository}/issues", title=title)

    def once(rows: str, *args: str) -> bool:
        return count(folder / "gitea.db", rows, *args) == 1

    sign_in: list[Move] = [
        click("link Sign In"),
        ("fill", "textbox Username.*", "noor"),
        ("fill", "textbox Password.*", "{{PASSWORD}}"),
        click("button Sign In"),
    ]
    issues = [*sign_in, click(f"link (noor/)?{repository}"), click(r"link Issues \d+")]
    return {
        "repository": Case(
            f"{gitea.LOG_IN} and create a repository named {word}.",
            [
                *sign_in,
                click(r"\w+ Create….*"),
                click(r"\w+ New Repository"),
                ("fill", "textbox Repository Name.*", word),
                click("button Create Repository"),
            ],
            lambda _: once("repository WHERE name = ?", word),
        ),
        "issue": Case(
            f"{gitea.LOG_IN} and open an issue titled '{text}' in the repository {repository}.",
            [*issues, click("link New Issue"), ("fill", "textbox Title", text), click("button Create Issue")],
            lambda _: once(
                "issue i, repository r WHERE r.id = repo_id AND i.name = ? AND r.name = ?", text, repository
            ),
        ),
        "comment": Case(
            f"{gitea.LOG_IN} and comment '{text}' on the issue '{title}' of {repository}.",
            [*issues, click(f"link {title}"), ("fill", "textbox Leave a comment", text), click("button Comment")],
            lambda _: once("comment c, issue i WHERE i.id = issue_id AND c.content = ? AND i.name = ?", text, title),
        ),
        "close": Case(
            f"{gitea.LOG_IN} and close the issue '{title}' of {repository}.",
            [*issues, click(f"link {title}"), click("button Close Issue")],
            lambda _: (
                once("issue WHERE name = ? AND is_closed", title)
                and not count(folder / "gitea.db", "issue WHERE is_closed AND name NOT LIKE 'Check%'")
            ),
        ),
        "name": Case(
            f"{gitea.LOG_IN} and set my full name to {name}.",
            [
                *sign_in,
                click(r"\w+ Profile and Settings.*"),
                click(r"\w+ Settings"),
                ("fill", "textbox Full Name", name),
                click("button Update Profile"),
            ],
            lambda _: once("user WHERE id = 1 AND full_name = ?", name),
        ),
        "register": Case(
            f"Register the account u{word} with the email {word}@harbour.example and the password {{{{PASSWORD}}}}.",
            [
                click("link Register"),
                ("fill", "textbox Username.*", f"u{word}"),
                ("fill", "textbox Email Address.*", f"{word}@harbour.example"),
                ("fill", "textbox Password.*", "{{PASSWORD}}"),
                ("fill", "textbox Confirm Password.*", "{{PASSWORD}}"),
                click("button Register Account"),
            ],
            lambda _: once("user WHERE name = ? AND email = ?", f"u{word}", f"{word}@harbour.example"),
        ),
    }


def on_mediawiki(folder: Path, _url: str, n: int) -> dict[str, Case]:
    _, text, word = values(n)
    page, word, database = ["Office", "Meetings"][n % 2], word.capitalize(), folder / "wiki.sqlite"
    latest = (
        "page, slots, content, text WHERE slot_revision_id = page_latest AND content_id = slot_content_id"
        " AND content_address = 'tt:' || old_id AND page_title = ? AND CAST(old_text AS TEXT) LIKE ?"
    )
    return {
        "append": Case(
            f"Add the line '{text}' to the {page} page.",
            [
                click(f"link {page}"),
                click("link Edit"),
                ("fill", "textbox Wikitext.*", lambda old: f"{old.rstrip()}\n{text}"),
                click("button Save changes"),
            ],
            lambda _: count(database, latest, page, f"_%\n{text}") == 1,
        ),
        "create": Case(
            f"Create a page named {word} with the text '{text}'.",
            [
                ("fill", r"\w+box Search.*", word),
                ("press", r"\w+box Search.*", "Enter"),
                click(f"link {word}"),
                ("fill", "textbox Wikitext.*", text),
                click("button Save page"),
            ],
            lambda _: count(database, latest, word, text) == 1,
        ),
        "register": Case(
            f"Create the account {word} with the password {{{{PASSWORD}}}}.",
            [
                click("link Create account"),
                ("fill", "textbox Username.*", word),
                ("fill", "textbox Password.*", "{{PASSWORD}}"),
                ("fill", "textbox Confirm password.*", "{{PASSWORD}}"),
                click("button Create your account"),
            ],
            lambda _: count(database, "user WHERE CAST(user_name AS TEXT) = ?", word) == 1,
        ),
        "extension": extension(n),
    }
