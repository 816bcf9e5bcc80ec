"""Price a task on AWS. Standard input is the log of the test that counts its calls on the emulated stack."""

import re
import sys
from collections import Counter

# These depend on the site and the model, so they are assumptions.
STEPS, STEP_SECONDS, BROWSER_SECONDS, TOKENS_IN, TOKENS_OUT = 3, 3, 12, 3000, 150
# Dollars for a million tokens in and out.
MODELS = {"gemini-3.8-flash": (0.75, 3.75), "claude-haiku-5-5": (0.10, 0.50)}

# A service, a task's use of it, its list price, and the dollars for one task.
Item = tuple[str, str, str, float]


def own_items(used: Counter[str]) -> list[Item]:
    def calls(*prefixes: str) -> int:
        return sum(count for name, count in used.items() if name.startswith(prefixes))

    moves, units = used["state transitions"], used["dynamodb write units"]
    puts, gets, reads = calls("s3:Put"), calls("s3:Get"), calls("dynamodb:GetItem", "dynamodb:Query")
    keys, secrets = calls("kms:"), calls("secretsmanager:")
    invocations, seconds = STEPS + 1, STEPS * STEP_SECONDS
    return [
        ("Step Functions", f"{moves} transitions", "$0.025 a thousand", moves * 0.025e-3),
        (
            "Lambda",
            f"{invocations} calls; {seconds} s at 256 MB",
            "$0.20 a million; $0.0000167 a GB-second",
            invocations * 0.2e-6 + seconds * 0.25 * 0.0000167,
        ),
        ("S3", f"{puts} writes, {gets} reads", "$0.005 and $0.0004 a thousand", puts * 5e-6 + gets * 0.4e-6),
        (
            "DynamoDB",
            f"{units} write units, {reads} reads",
            "$0.625 and $0.125 a million",
            units * 0.625e-6 + reads * 0.125e-6,
        ),
        ("KMS", f"{keys} calls", "$0.03 for 10,000", keys * 3e-6),
        ("Secrets Manager", f"{secrets} calls, if every worker is new", "$0.05 for 10,000", secrets * 5e-6),
        ("API Gateway", "1 call, and your polling", "$1 a million", 1e-6),
    ]


def other_items() -> list[Item]:
    browser = (
        "AgentCore Browser",
        f"{BROWSER_SECONDS} s, if it fills 1 vCPU and 4 GB",
        "$0.0895 a vCPU-hour; $0.00945 a GB-hour",
        BROWSER_SECONDS / 3600 * (0.0895 + 4 * 0.00945),
    )
    return [browser] + [
        (
            f"`{name}`",
            f"{STEPS} calls",
            f"${read:.2f} and ${written:.2f} a million tokens",
            STEPS * (TOKENS_IN * read + TOKENS_OUT * written) / 1e6,
        )
        for name, (read, written) in MODELS.items()
    ]


def money(dollars: float) -> str:
    # The nudge rounds half a cent up, which a float may hold as a hair less.
    return "under $0.01" if dollars < 0.005 else f"${dollars + 1e-9:.2f}"


def main() -> None:
    used = Counter({name: int(count) for count, name in re.findall(r"\.go:\d+: +(\d+) (.+)", sys.stdin.read())})
    if not used["state transitions"]:
        raise SystemExit("the log counts no calls: run make bench BENCH=cost")
    own = own_items(used)
    print("| Service | Use by one task | Price | 1,000 tasks |\n|---|---|---|---|")
    for *cells, dollars in [*own, ("**Legwork itself**", "", "", sum(item[3] for item in own)), *other_items()]:
        print(f"| {' | '.join(cells)} | {money(dollars * 1000)} |")
    print(f"\nA step's Lambda process peaks at {used['peak step memory in kB'] / 1024:.0f} MiB.")


if __name__ == "__main__":
    main()
