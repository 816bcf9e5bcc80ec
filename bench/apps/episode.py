"""What the suites and the agents share."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Episode:
    """One task, ready for an agent."""

    goal: str
    url: str
    # Takes the agent's answer, and looks at the site's own data.
    passed: Callable[[str], bool]
    secrets: dict[str, str] = field(default_factory=dict)
    # A site that scores itself can end the episode before the agent does.
    over: Callable[[], bool] = lambda: False


def says(text: str, *words: str) -> bool:
    return all(word.lower() in text.lower() for word in words)
