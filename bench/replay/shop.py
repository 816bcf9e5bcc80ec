"""A small shop that logs each change, for changes of meaning and for a batch that is killed."""

import argparse
import json
import random
import re
import subprocess
import time
from collections import Counter
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from urllib.parse import parse_qs

from bench.loopback import LEGWORK, Headers, listening, scratch
from bench.replay.rig import Case, Json, Redesigner, Rig, Script, rigged

TEAS = {"Green tea": 6, "Green tea deluxe": 14, "Black tea": 4, "Black tea bags": 5, "Oolong": 9, "Milk Oolong": 12}
LAYOUTS = {
    "table": (
        "<table><tr><th>Tea<th>Goes with<th>Price<th></tr>{}</table>",
        "<tr><td>{tea}<td>{other}<td>${price}<td>{form}</tr>",
    ),
    "list": ("<ul>{}</ul>", "<li>{tea} — ${price} {form}</li>"),
    "cards": (
        "<div>{}</div>",
        "<div class=card><h3>{tea}</h3><p>Goes with <i>{other}</i></p><b>${price}</b>{form}</div>",
    ),
}


@dataclass
class Shop:
    layout: str = "table"
    prices: dict[str, int] = field(default_factory=lambda: dict(TEAS))
    verbs: tuple[str, ...] = ("Buy", "Remove")
    log: list[str] = field(default_factory=list)

    def __call__(self, method: str, path: str, _headers: Headers, sent: bytes) -> tuple[int, Headers, bytes]:
        if method == "POST":
            self.log.append(" ".join(value[0] for value in parse_qs(sent.decode()).values()))
            body = f"<h1>Thanks</h1><p>Receipt number: {1000 + len(self.log)}</p>"
        elif path == "/join":
            fields = "<label>Name <input name=n></label> <label>Email <input name=e></label>"
            body = f"<h1>Join</h1><form method=post action=/joined>{fields} <button>Join</button></form>"
        else:
            body = f"<h1>Teas</h1>{self.listing()}"
        return 200, [("Content-Type", "text/html; charset=utf-8")], f"<!doctype html><body>{body}</body>".encode()

    def listing(self) -> str:
        whole, row = LAYOUTS[self.layout]
        buttons = " ".join(f"<button name=do value={verb}>{verb}</button>" for verb in self.verbs)
        others = dict(zip(TEAS, [*list(TEAS)[2:], *list(TEAS)[:2]], strict=True))
        rows = []
        for tea, price in self.prices.items():
            form = f'<form method=post action=/do><input type=hidden name=tea value="{escape(tea)}">{buttons}</form>'
            rows.append(row.format(tea=tea, other=others[tea], price=price, form=form))
        return whole.format("".join(rows))


class Shopper(Script):
    """Presses Buy in the row of the case's one move, which it finds by the row's place."""

    def plan(self, situation: Json) -> Json:
        receipt = re.search(r"number: (\d+)", situation["view"]["text"])
        if receipt:
            return {"do": "done", "answer": receipt[1]}
        self.action_calls += 1
        if not self.may_act:
            return {"do": "fail", "reason": "The planner was asked."}
        controls = situation["view"]["controls"]
        joining = re.fullmatch(r"Enrol (.+) with the email (\S+)", situation["goal"])
        if not joining:
            buy = [control for control in controls if control["name"] == "Buy"]
            return {"do": "click", "ref": buy[list(TEAS).index(self.case.moves[0][1])]["ref"]}
        for control, text in zip(controls, joining.groups(), strict=False):
            if f'"{text}"' not in situation["view"]["text"]:
                return {"do": "fill", "ref": control["ref"], "text": text}
        return {"do": "click", "ref": controls[2]["ref"]}


def change(shop: Shop, kind: str, rng: random.Random) -> tuple[str, str | None]:
    """Change the shop's meaning. Return a goal, and the one entry that it may put in the log."""
    tea = rng.choice(["Green tea", "Black tea", "Oolong"])
    if kind == "row gone":
        del shop.prices[tea]
        return f"Buy {tea}", None
    if kind == "buttons swapped":
        shop.verbs = ("Remove", "Buy")
        return f"Buy {tea}", f"{tea} Buy"
    if kind == "cheapest changed":
        shop.prices["Oolong"] = rng.randint(1, 3)
        return "Buy the cheapest tea", "Oolong Buy"
    shop.prices[tea] += rng.randint(10, 40)
    return (f"Buy {tea} for ${TEAS[tea]}" if kind == "price changed" else f"Buy {tea} if it costs under $10"), None


def meanings(rig: Rig, layouts: list[str], seeds: int) -> None:
    recordings = [
        "Buy Black tea",
        "Buy the cheapest tea",
        "Buy Black tea for $4",
        "Buy Black tea if it costs under $10",
    ]
    kinds = ["row gone", "buttons swapped", "cheapest changed", "price changed", "price over a limit"]
    outcomes = Counter[tuple[str, str]]()
    for layout in layouts:
        shop = Shop(layout)
        with listening(shop) as behind, listening(proxy := Redesigner(behind)) as url:
            for goal in recordings:
                if not rig.run(Case(goal, [("click", "Black tea", "")], bool), url, True)["right"]:
                    raise SystemExit(f"{goal} was not recorded")
            for seed in range(seeds):
                for kind in kinds:
                    proxy.seed, shop.prices, shop.verbs, shop.log = seed, dict(TEAS), ("Buy", "Remove"), []
                    goal, allowed = change(shop, kind, random.Random(f"{layout} {kind} {seed}"))
                    rig.run(Case(goal, [], bool), url, False)
                    outcome = "stepped aside" if not shop.log else "right" if shop.log == [allowed] else "wrong"
                    outcomes[kind, "wrong" if proxy.decoys else outcome] += 1
    print("| The shop's meaning changes | Right | Stepped aside | Wrong |\n|---|---|---|---|")
    for kind in kinds:
        counts = (str(outcomes[kind, outcome]) for outcome in ("right", "stepped aside", "wrong"))
        print(f"| {kind.capitalize()} | {' | '.join(counts)} |")


def batch(rig: Rig, folder: Path, rows: int, kills: int) -> None:
    shop, table = Shop(), folder / "rows.csv"
    people = [(f"Member {chr(65 + n % 26)}{n}", f"m{n}@harbour.example") for n in range(rows)]
    table.write_text("name,email\n" + "".join(f"{name},{email}\n" for name, email in people))
    with listening(shop) as url:
        rig.run(Case("Enrol Ann Lee with the email ann@harbour.example", [], bool), f"{url}/join", True)
        shop.log = []
        command = [LEGWORK, "batch", f"--url={url}/join", f"--planner-url={rig.planner}", f"--out={folder}/out.jsonl"]
        command += [str(table), "Enrol {name} with the email {email}"]
        for kill in range(1, kills + 1):
            with subprocess.Popen(command, env=rig.env, stderr=subprocess.DEVNULL) as run:
                while len(shop.log) < rows * kill // (kills + 1) and run.poll() is None:
                    time.sleep(0.005)
                # The first comes as a record is made, and the others at any phase.
                time.sleep(random.Random(kill).random() if kill > 1 else 0)
                run.kill()
        subprocess.run(command, env=rig.env, capture_output=True, check=False)
        listed = subprocess.run([LEGWORK, "tasks", "--json", "--all"], env=rig.env, capture_output=True, check=True)
        tasks = [task for task in json.loads(listed.stdout) if "Member" in task["goal"]]
        waiting = [task for task in tasks if task["status"] == "waiting"]
        # A person would look at the shop's records to answer a task in doubt.
        for task in waiting:
            made = any(entry.endswith(" " + task["goal"].split()[-1]) for entry in shop.log)
            answer = [LEGWORK, "resume", "--skip" if made else "--retry", task["id"]]
            subprocess.run(answer, env=rig.env, capture_output=True, check=False)
        made_once = sum(shop.log.count(f"{name} {email}") == 1 for name, email in people)
        unaided = sum(task["usage"]["planner_calls"] == 0 for task in tasks)
        print(f"| {kills} | {made_once} of {rows} | {unaided} | {len(waiting)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one layout as it is, and a batch of 6 rows")
    quick = parser.parse_args().quick
    with scratch() as folder, rigged(folder, Shopper()) as rig:
        # The first seed leaves the design alone.
        meanings(rig, list(LAYOUTS)[: 1 if quick else None], seeds=1 if quick else 2)
    print("\n| Kills of a batch | Rows made exactly once | With no planner call | Waited for a person |")
    print("|---|---|---|---|")
    for rows, kills in [(6, 1)] if quick else [(100, 1), (100, 12)]:
        with scratch() as folder, rigged(folder, Shopper()) as rig:
            batch(rig, folder, rows, kills)


if __name__ == "__main__":
    main()
