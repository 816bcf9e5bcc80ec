"""What /v1 takes and gives."""

from datetime import datetime
from typing import Any, Generic, Literal

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict, TypeVar

Data = TypeVar("Data", default=Any)


class Notify(TypedDict, total=False):
    webhook: str
    topic: bool
    only_changes: bool


class TaskOptions(TypedDict, total=False):
    """The fields of `POST /v1/tasks`, which the server's /v1/openapi.json describes."""

    id: str
    url: str
    planner_url: str
    proxy: str
    stealth: bool
    instruction: str
    context: str
    pause: bool
    replay: bool
    consent: Literal["reject", "accept", "leave"]
    vision: Literal["auto", "always", "never"]
    screenshots: int
    jitter: int
    wait_ms: int
    watch: bool
    max_steps: int
    max_seconds: int
    max_tokens: int
    max_dollars: float
    allow: list[str]
    strict_allow: bool
    approve: bool
    read_only: bool
    secrets: dict[str, str]
    use_secrets: list[str]
    profile: str
    notify: Notify


class Answer(BaseModel):
    # A newer server's fields are kept.
    model_config = ConfigDict(extra="allow")


class Usage(Answer):
    planner_calls: int
    replayed_actions: int = 0
    input_tokens: int
    output_tokens: int
    cached_tokens: int = 0
    dollars: float = 0


class Claim(Answer):
    topic: str = ""
    text: str
    quote: str = ""
    url: str = ""
    supported: bool


class File(Answer):
    name: str
    size: int
    key: str
    path: str = ""
    """Where the file lies on the server, if that has a local store."""


class Subtask(Answer):
    text: str
    done: bool = False


class Field(Answer):
    name: str
    value: str


class HeldRequest(Answer):
    method: str
    url: str
    fields: list[Field] = []
    omitted: int = 0
    """How many more fields it has."""
    varying: list[str] = []
    """The fields that change at each try, and are approved with any value."""
    again: bool = False
    """It was sent before, and approving sends it again."""


class Approval(Answer):
    page: str
    action: str
    requests: list[HeldRequest] = []


class Wait(Answer):
    # Open, so that a later server may add a kind: approval, doubt, question, captcha, pause or takeover.
    kind: str
    decisions: list[str] = []
    approval: Approval | None = None
    busy: bool = False
    note: str = ""


class Task(Answer, Generic[Data]):
    id: str
    status: Literal["queued", "running", "waiting", "done", "failed", "stopped"]
    goal: str
    answer: str
    reason: str = ""
    warning: str = ""
    data: Data | None = None
    """With a schema, this is set only once the task is done."""
    evidence: list[Claim] = []
    files: list[File] = []
    subtasks: list[Subtask] = []
    parent: str = ""
    children: list[str] = []
    url: str = ""
    steps: int
    usage: Usage
    seconds: float
    created: datetime
    updated: datetime
    wait: Wait | None = None
    deadline: datetime | None = None


class Record(Answer):
    action: dict[str, Any]
    outcome: Literal["ok", "failed", "unknown"]
    detail: str
    role: str = ""
    name: str = ""
    note: str = ""


class TaskEvent(Answer):
    """One step of a task."""

    step: int
    time: datetime | None = None
    url: str = ""
    title: str = ""
    notices: list[str] = []
    records: list[Record] = []
    usage: Usage | None = None
    screenshot: bool = False


class Schedule(Answer):
    name: str
    cron: str = ""
    every: str = ""
    time_zone: str = ""
    task: dict[str, Any]
    since: datetime
    next: datetime
    last_task: str = ""
    last_error: str = ""
