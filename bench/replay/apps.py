"""Records tasks on a real app, then replays them with other values: as it is, redesigned, or in other skins."""

import argparse
import json
import sys
from collections import defaultdict
from itertools import product

from bench.apps import dokuwiki, gitea, mediawiki
from bench.loopback import listening, scratch
from bench.replay import cases
from bench.replay.rig import Json, Redesigner, Script, rigged

RECORDED, PLAIN, REDESIGNED, RESKINNED = (
    "Recordings",
    "DokuWiki and Gitea, as they are",
    "The same, with classes and ids renamed, wrappers and banners added, and siblings shuffled",
    "MediaWiki, recorded in the skin Vector and replayed in others",
)
# A round is a kind, and the seed of its redesign or the number of its skin.
REDESIGNS = [(PLAIN, 0), (REDESIGNED, 2), (REDESIGNED, 3)]
APPS = {
    "dokuwiki": (dokuwiki, cases.on_dokuwiki, REDESIGNS),
    "gitea": (gitea, cases.on_gitea, REDESIGNS),
    "mediawiki": (mediawiki, cases.on_mediawiki, [(RESKINNED, n) for n in range(1, len(mediawiki.SKINS))]),
}


def replay(name: str, quick: bool, results: defaultdict[str, list[Json]]) -> None:
    app, make_cases, rounds = APPS[name]
    with scratch() as folder, scratch() as work, app.serve(folder) as url, rigged(work, Script()) as rig:
        tasks, proxy = list(make_cases(folder, url, 0)), Redesigner(url)
        if quick:
            tasks, rounds = tasks[:1], rounds[:2]
        with listening(proxy) as front:
            start = f"{front}/{url.split('/', 3)[3]}"
            for n, (task, (kind, variant)) in enumerate(product(tasks, [(RECORDED, 0), *rounds]), 1):
                proxy.seed, proxy.decoys = variant * 100 + n if kind == REDESIGNED else 0, 0
                (folder / "skin").write_text(mediawiki.SKINS[variant if kind == RESKINNED else 0])
                case = make_cases(folder, url, n)[task]
                result = rig.run(case, start, kind == RECORDED, f"--secret=PASSWORD={app.PASSWORD}")
                result["wrong"] = proxy.decoys > 0 or not (result["right"] or result["action_calls"])
                results[kind].append(result)
                print(name, task, "recorded" if kind == RECORDED else variant, json.dumps(result), file=sys.stderr)
                if kind == RECORDED and not result["right"]:
                    raise SystemExit(f"{task} on {name} was not recorded: {result['reason']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", nargs="+", choices=APPS, default=list(APPS))
    parser.add_argument("--quick", action="store_true", help="one task of each app, replayed twice")
    args = parser.parse_args()
    results = defaultdict[str, list[Json]](list)
    for name in args.apps:
        replay(name, args.quick, results)
    del results[RECORDED]
    print("| Replays | Right | Wrong |\n|---|---|---|")
    for kind, runs in results.items():
        right = sum(run["right"] and not run["wrong"] for run in runs)
        print(f"| {kind} | {right} of {len(runs)} | {sum(run['wrong'] for run in runs)} |")


if __name__ == "__main__":
    main()
