"""Run an agent on a suite of tasks, and report its success, steps, tokens and time.

The model is the one that LEGWORK_MODEL and its key name. Tasks that the results file
already holds for this agent, model and step limit are not run again.
"""

import argparse
import json
import os
import random
from pathlib import Path

from bench.apps import dokuwiki, gitea
from bench.eval import agents, wob
from bench.eval.report import Row, load, report
from bench.loopback import scratch

FORMAT = 1
# MiniWoB++ tasks of a few steps on a small page, which a model on a CPU can get through.
SHORT_KINDS = ("choose-", "click-", "enter-", "focus-", "login-")


def suite(name: str, seed: int) -> list[str]:
    if name == "apps":
        return [task for pair in zip(dokuwiki.TEST, gitea.TEST, strict=True) for task in pair]
    if name == "tuning":
        return [*dokuwiki.TUNING, *gitea.TUNING]
    # Shuffled, so that the first few are a fair sample.
    tasks = wob.tasks()
    random.Random(0).shuffle(tasks)
    return [f"{task}/{seed}" for task in tasks if name == "miniwob" or task.startswith(SHORT_KINDS)]


def run(task: str, agent: str, steps: int, logs: Path) -> Row:
    start = wob.start if "/" in task else gitea.start if task.startswith("git-") else dokuwiki.start
    with scratch() as folder, start(task, folder) as episode:
        if episode.passed(""):
            raise SystemExit(f"the check of {task} passes before any work is done")
        return agents.attempt(agent, episode, steps, folder, logs / f"{agent}-{task.replace('/', '-')}.log")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["apps", "tuning", "miniwob", "miniwob-short"])
    parser.add_argument("results", type=Path, help="a file of JSON lines; logs go beside it")
    parser.add_argument("--agent", choices=agents.COMMANDS, default="legwork")
    parser.add_argument("--max-steps", type=int, default=12)
    parser.add_argument("--first", type=int, help="run only the suite's first tasks")
    parser.add_argument("--only", nargs="+", metavar="TASK", help="run only these tasks")
    parser.add_argument("--seed", type=int, default=1, help="of the MiniWoB++ problems")
    args = parser.parse_args()
    if not os.environ.get("LEGWORK_MODEL"):
        parser.error("export LEGWORK_MODEL and its key, or run this under scripts/local-model.sh")
    tasks = suite(args.suite, args.seed)
    if unknown := set(args.only or []) - set(tasks):
        parser.error(f"the suite has no {', '.join(unknown)}. It has {', '.join(tasks)}")
    tasks = (args.only or tasks)[: args.first]
    if not tasks:
        parser.error("--first leaves no task")

    model = os.environ["LEGWORK_MODEL"]
    setting = {"format": FORMAT, "agent": args.agent, "model": model, "max_steps": args.max_steps}
    rows = {row["task"]: row for row in load(args.results) if setting.items() <= row.items()}
    logs = args.results.with_suffix(".logs")
    logs.mkdir(parents=True, exist_ok=True)
    for task in tasks:
        if task not in rows:
            rows[task] = {"task": task} | run(task, args.agent, args.max_steps, logs) | setting
            with args.results.open("a") as results:
                print(json.dumps(rows[task]), file=results)
        row = rows[task]
        verdict = "pass" if row["passed"] else "FAIL"
        print(f"{verdict}  {task:28} {row['steps']:3} steps {row['seconds']:6.0f} s", flush=True)
    report([rows[task] for task in tasks])


if __name__ == "__main__":
    main()
