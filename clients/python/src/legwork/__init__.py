"""Client for Legwork, a browser agent, with Cerebellum's classes."""

from ._agent import ActionPlanner, BrowserAgent, BrowserAgentOptions, pause_for_input
from ._anthropic import AnthropicPlanner, AnthropicPlannerOptions
from ._browser import (
    BrowserAction,
    BrowserActionType,
    BrowserGoalState,
    BrowserState,
    BrowserStep,
    BrowserTab,
    Coordinate,
    ScrollBar,
)
from ._client import Legwork
from ._errors import LegworkError
from ._keys import KeyMapping, parse_xdotool
from ._models import Approval, Notify, Schedule, Task, TaskEvent, TaskOptions

__all__ = [
    "ActionPlanner",
    "AnthropicPlanner",
    "AnthropicPlannerOptions",
    "Approval",
    "BrowserAction",
    "BrowserActionType",
    "BrowserAgent",
    "BrowserAgentOptions",
    "BrowserGoalState",
    "BrowserState",
    "BrowserStep",
    "BrowserTab",
    "Coordinate",
    "KeyMapping",
    "Legwork",
    "LegworkError",
    "Notify",
    "Schedule",
    "ScrollBar",
    "Task",
    "TaskEvent",
    "TaskOptions",
    "parse_xdotool",
    "pause_for_input",
]
