"""Invented tasks on small sites, each with the moves that do it."""

from dataclasses import dataclass
from random import Random

# A move is a verb, the name of a control, and a text.
Move = tuple[str, str, str]


@dataclass
class Page:
    """One step. The note's first sentence says what was found, and its second what is left."""

    html: str
    note: str
    moves: list[Move]


@dataclass
class Lesson:
    """Page N is at the address N, and whatever leaves it leads to the next."""

    goal: str
    pages: list[Page]


SECTIONS = ["Help", "Prices", "News", "Team", "Shipping", "Jobs", "Returns", "Events", "Blog", "Stores", "Press"]
THINGS = ["kettle", "lamp", "desk", "tent", "radio", "scarf", "drill", "vase", "helmet", "atlas", "rug", "clock"]
FIELDS = ["Name", "City", "Company", "Title", "Street", "Nickname", "Team", "Voucher", "Subject", "Room", "Project"]
GROUPS = ["Colour", "Plan", "Region", "Flavour", "Route", "Model"]
BUTTONS = ["Save", "Send", "Apply", "Book", "Continue", "Confirm", "Register", "Go", "Finish"]
COMMANDS = ["Archive", "Pause", "Share", "Renew", "Print", "Accept", "Decline", "Refresh", "Mute", "Pin", "Undo"]


def word(rng: Random) -> str:
    """Return a word that no model knows, so that it must learn to copy."""
    made = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))
    return rng.choice([made, made.title(), made.title(), f"{made[:3]}{rng.randint(2, 99)}"])


def some(rng: Random, known: list[str], count: int) -> list[str]:
    return rng.sample([*known, *sorted({word(rng) for _ in range(4)})], count)


def asked(rng: Random, text: str) -> str:
    return rng.choice([text, f'"{text}"'])


def menu(rng: Random, wanted: str, to: int) -> Page:
    names = [wanted, *(name for name in some(rng, SECTIONS, rng.randint(2, 4)) if name != wanted)]
    rng.shuffle(names)
    links = " ".join(f"<a href={to}>{name}</a>" for name in names)
    return Page(f"<p>Welcome.<p>{links}", f"A link to {wanted}. Open {wanted}.", [("click", wanted, "")])


def ending(text: str, answer: str) -> Page:
    return Page(f"<p>{text}<p><a href=0>Home</a>", f"{answer} Nothing.", [("done", "", answer)])


def look_up(rng: Random) -> Lesson:
    section, thing = some(rng, SECTIONS, 1)[0], rng.choice(["code", "contact", "motto", "host"])
    fact = f"The {thing} is {word(rng)}."
    goal = rng.choice(["Open {} and tell me the {}.", "What does {} give as the {}?", "Go to {} and find the {}."])
    return Lesson(goal.format(asked(rng, section), thing), [menu(rng, section, 1), ending(fact, fact)])


def search(rng: Random) -> Lesson:
    query, label = f"{word(rng)} {rng.choice(THINGS)}", rng.choice(["Search", "Find a product", "Keywords"])
    box = f"<form action=1><input type=search name=q aria-label='{label}'></form><p>New in: {rng.choice(THINGS)}s."
    price = f"The {query} costs {rng.randint(3, 400)} euros."
    goal = rng.choice(["Find the price of the {}.", "How much is the {}?"]).format(query)
    first = Page(box, f"A search box. Search for {query}.", [("fill", label, query), ("press", label, "Enter")])
    return Lesson(goal, [first, ending(price, price)])


def command(rng: Random) -> Lesson:
    names, thing = some(rng, COMMANDS, rng.randint(2, 5)), rng.choice(["order", "ticket", "alert", "draft"])
    wanted = rng.choice(names)
    buttons = " ".join(f"<button>{name}</button>" for name in names)
    goal = rng.choice(["Press {} on the {}.", "Use the {} button of my {}.", "Choose {} for this {}."])
    first = Page(
        f"<p>Your {thing} {rng.randint(10, 999)}<form action=1>{buttons}</form>",
        f"The button {wanted}. Press {wanted}.",
        [("click", wanted, "")],
    )
    return Lesson(goal.format(asked(rng, wanted), thing), [first, ending("That worked.", f"I pressed {wanted}.")])


def question(rng: Random, label: str) -> tuple[str, str, list[Move]]:
    """Return a part of a form, what the task says about it, and the moves that answer it."""
    options = sorted({word(rng) for _ in range(rng.randint(2, 4))})
    rng.shuffle(options)
    one, kind = rng.choice(options), rng.choice(["list", "radio", "checkbox"]) if label in GROUPS else "text"
    wish = rng.choice(["set the {0} to {1}", "use {1} as the {0}", "give the {0} {1}"])
    wish = wish.format(label.lower(), asked(rng, one))
    if kind == "text":
        return f"<label>{label} <input></label>", wish, [("fill", label, one)]
    if kind == "list":
        items = "".join(f"<option>{option}" for option in ["None", *options])
        return f"<label>{label} <select>{items}</select></label>", wish, [("select", label, one)]
    chosen = [option for option in options if option == one or (kind == "checkbox" and rng.random() < 0.4)]
    boxes = " ".join(f"<label><input type={kind} name={label}>{option}</label>" for option in options)
    wish = f"{rng.choice(['pick', 'tick', 'choose'])} {' and '.join(rng.sample(chosen, len(chosen)))}"
    return boxes, wish, [("check", option, "") for option in chosen]


def form(rng: Random) -> Lesson:
    parts = [question(rng, label) for label in rng.sample([*FIELDS, *GROUPS], rng.choice([1, 1, 2, 2, 3]))]
    button, pages = rng.choice(BUTTONS), []
    goal = ", ".join(wish for _, wish, _ in rng.sample(parts, len(parts)))
    goal += rng.choice([".", f", then press {button}.", " and send the form."])
    if rng.random() < 0.2:
        section = rng.choice(SECTIONS)
        goal, pages = f"under {section}, {goal}", [menu(rng, section, 1)]
    html = f"<form action={len(pages) + 1}>{''.join(f'<p>{part}' for part, _, _ in parts)}<p><button>{button}</button>"
    moves = [move for _, _, some_moves in parts for move in some_moves]
    values = " and ".join(text or name for _, name, text in moves)
    pages.append(Page(html, f"A form. Enter {values}, and send it.", [*moves, ("click", button, "")]))
    thanks = rng.choice(["Thank you.", "Saved.", "We have your details."])
    return Lesson(goal[0].upper() + goal[1:], [*pages, ending(thanks, "The form is sent.")])


def lessons(count: int, seed: int) -> list[Lesson]:
    rng, kinds = Random(seed), [form, look_up, form, command, form, search, form, command]
    return [kinds[i % len(kinds)](rng) for i in range(count)]
