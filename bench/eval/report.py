"""Print a table of the runs in a results file, one row for each agent and model."""

import json
import math
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def load(results: Path) -> list[Row]:
    lines = results.read_text().splitlines() if results.exists() else []
    try:
        return [json.loads(line) for line in lines if line.strip()]
    except json.JSONDecodeError as error:
        raise SystemExit(f"{results} has a line that is not JSON: remove {error.doc!r}") from None


def wilson(passed: int, count: int) -> tuple[float, float]:
    """Return the 95% Wilson interval of a share."""
    z = 1.96
    middle = passed + z * z / 2
    spread = z * math.sqrt(passed * (count - passed) / count + z * z / 4)
    return max(middle - spread, 0) / (count + z * z), (middle + spread) / (count + z * z)


def sign_test(wins: int, losses: int) -> float:
    """Return how often a fair coin would split the tasks on which two runs differ at least so unevenly."""
    tail = sum(math.comb(wins + losses, n) for n in range(min(wins, losses) + 1))
    return min(2 * tail / math.pow(2, wins + losses), 1)


def cells(rows: list[Row]) -> str:
    passed, steps, tokens = (sum(row[key] for row in rows) for key in ("passed", "steps", "input_tokens"))
    low, high = wilson(passed, len(rows))
    seconds = statistics.median(row["seconds"] for row in rows)
    return (
        f"{passed} of {len(rows)} | {low:.0%} to {high:.0%} | {steps} | {tokens / max(steps, 1):,.0f}"
        f" | {tokens / len(rows):,.0f} | {seconds:.0f} s"
    )


def report(rows: list[Row]) -> None:
    runs = defaultdict[str, list[Row]](list)
    for row in rows:
        runs[f"{row['agent']}, {row['model']}, up to {row['max_steps']} steps"].append(row)
    print("| | Passed | 95% interval | Steps | Tokens in, a step | Tokens in, a task | Median time, a task |")
    print("|---|---|---|---|---|---|---|")
    for name, run in runs.items():
        print(f"| {name} | {cells(run)} |")
    if len(runs) == 2:
        first, second = ({row["task"]: row["passed"] for row in run} for run in runs.values())
        gaps = [first[task] - second[task] for task in first.keys() & second.keys()]
        wins, losses = gaps.count(1), gaps.count(-1)
        print(f"\nOnly the first passed {wins}, and only the second {losses}", end=" ")
        print(f"(sign test, p = {sign_test(wins, losses):.2f}).")


if __name__ == "__main__":
    report(load(Path(sys.argv[1])))
