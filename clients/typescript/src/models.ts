// What /v1 takes and gives, under its own names. The server's /v1/openapi.json describes each field.

/** A schema of Zod 4.2 or later. */
export interface Schema<Data> {
  parse(data: unknown): Data;
  toJSONSchema(options: { io: 'input' }): unknown;
}

export interface TaskOptions<Data = unknown> {
  schema?: Schema<Data>;
  id?: string;
  url?: string;
  planner_url?: string;
  proxy?: string;
  stealth?: boolean;
  instruction?: string;
  context?: string;
  pause?: boolean;
  replay?: boolean;
  consent?: 'reject' | 'accept' | 'leave';
  vision?: 'auto' | 'always' | 'never';
  screenshots?: number;
  jitter?: number;
  wait_ms?: number;
  watch?: boolean;
  max_steps?: number;
  max_seconds?: number;
  max_tokens?: number;
  max_dollars?: number;
  allow?: string[];
  strict_allow?: boolean;
  approve?: boolean;
  read_only?: boolean;
  secrets?: Record<string, string>;
  use_secrets?: string[];
  profile?: string;
  notify?: { webhook?: string; topic?: boolean; only_changes?: boolean };
}

export interface Approval {
  page: string;
  action: string;
  requests?: HeldRequest[];
}

export interface HeldRequest {
  method: string;
  url: string;
  fields?: { name: string; value: string }[];
  /** How many more fields it has. */
  omitted?: number;
  /** The fields that change at each try, and are approved with any value. */
  varying?: string[];
  /** It was sent before, and approving sends it again. */
  again?: boolean;
}

export interface Wait {
  kind: 'approval' | 'doubt' | 'question' | 'captcha' | 'pause' | 'takeover';
  decisions?: string[];
  approval?: Approval;
  busy?: boolean;
  note?: string;
}

export interface Usage {
  planner_calls: number;
  replayed_actions?: number;
  input_tokens: number;
  output_tokens: number;
  cached_tokens?: number;
  dollars?: number;
}

export interface Task<Data = unknown> {
  id: string;
  status: 'queued' | 'running' | 'waiting' | 'done' | 'failed' | 'stopped';
  goal: string;
  answer: string;
  reason?: string;
  warning?: string;
  /** With a schema, this is set only once the task is done. */
  data?: Data;
  evidence?: { topic?: string; text: string; quote?: string; url?: string; supported: boolean }[];
  files?: { name: string; size: number; key: string; path?: string }[];
  subtasks?: { text: string; done?: boolean }[];
  parent?: string;
  children?: string[];
  url?: string;
  steps: number;
  usage: Usage;
  seconds: number;
  created: string;
  updated: string;
  wait?: Wait;
  deadline?: string;
}

/** One step of a task. */
export interface TaskEvent {
  step: number;
  time?: string;
  url?: string;
  title?: string;
  notices?: string[];
  records?: { action: { do: string } & Record<string, unknown>; outcome: 'ok' | 'failed' | 'unknown'; detail: string; role?: string; name?: string; note?: string }[];
  usage?: Usage;
  screenshot?: boolean;
}

/** A cron line, or a rate such as 15m. */
export type Timetable = { cron: string; time_zone?: string } | { every: string };

export interface Schedule {
  name: string;
  cron?: string;
  every?: string;
  time_zone?: string;
  task: { goal: string } & Omit<TaskOptions, 'schema'>;
  since: string;
  next: string;
  last_task?: string;
  last_error?: string;
}
