"""Fine-tune a chat model with LoRA on a folder from `legwork export`, and save it whole.

The instructions and examples that open every chat are most of its tokens, and a tuned model has
no use for them. Its chat template drops them, here and in any server that runs it.
"""

import argparse
import json
import math
import random
import sys
import time
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer, get_linear_schedule_with_warmup

LAST_MESSAGE_ONLY = "{% set messages = [{'role': 'system', 'content': 'You operate a browser.'}] + messages[-1:] %}"
RANK = 16
BATCH = 2

# The tokens of a prompt, and those of its reply.
Example = tuple[list[int], list[int]]


def read(path: Path, tokenizer: Any) -> list[Example]:
    examples = []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else [], 1):
        try:
            *asked, reply = json.loads(line)["messages"]
        except (ValueError, KeyError, TypeError):
            sys.exit(f"line {number} of {path} is no chat: export with --format chat or chat-guided")
        if isinstance(asked[-1]["content"], str):  # A text model cannot learn from a screenshot.
            prompt = tokenizer.apply_chat_template(
                asked, add_generation_prompt=True, enable_thinking=False, tokenize=False
            )
            tokens = tokenizer([prompt, reply["content"] + tokenizer.eos_token], add_special_tokens=False).input_ids
            examples.append((tokens[0], tokens[1]))
    return examples


def loss(model: Any, example: Example) -> Any:
    """Return the mean loss on the reply's tokens."""
    prompt, reply = example
    logits = model(input_ids=torch.tensor([prompt + reply[:-1]]), logits_to_keep=len(reply), use_cache=False).logits
    return torch.nn.functional.cross_entropy(logits[0], torch.tensor(reply))


def report_test(model: Any, examples: list[Example], when: str) -> None:
    if examples:
        with torch.no_grad():
            mean = sum(loss(model, example).item() for example in examples) / len(examples)
        print(f"Loss on {len(examples)} test examples {when}: {mean:.2f}", flush=True)


def train(model: Any, examples: list[Example], epochs: int, rate: float) -> None:
    order = [example for _ in range(epochs) for example in random.sample(examples, len(examples))]
    updates = math.ceil(len(order) / BATCH)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=rate, weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimizer, updates // 20, updates)
    for update in range(updates):
        batch, mean = order[update * BATCH : (update + 1) * BATCH], 0.0
        for example in batch:
            share = loss(model, example) / len(batch)
            share.backward()
            mean += share.item()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(f"Update {update + 1} of {updates}: loss {mean:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a folder, or a name on Hugging Face")
    parser.add_argument("export", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rate", type=float, default=6e-4, help="the highest learning rate")
    args = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)

    tokenizer = AutoTokenizer.from_pretrained(args.model)
    tokenizer.chat_template = LAST_MESSAGE_ONLY + tokenizer.chat_template
    examples, tests = (read(args.export / name, tokenizer) for name in ("train.jsonl", "test.jsonl"))
    if not examples:
        parser.error(f"{args.export} has no train.jsonl with a step that needs no screenshot")
    print(f"Training on {len(examples)} examples of {sum(len(p) + len(r) for p, r in examples)} tokens", flush=True)

    model = AutoModelForCausalLM.from_pretrained(args.model, dtype=torch.float32)
    report_test(model, tests, "before")
    adapted = get_peft_model(model, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear"))
    began = time.monotonic()
    train(adapted, examples, args.epochs, args.rate)
    print(f"Training took {(time.monotonic() - began) / 60:.1f} minutes", flush=True)
    model = adapted.merge_and_unload()
    report_test(model, tests, "after")
    model.to(torch.bfloat16).save_pretrained(args.output)
    tokenizer.save_pretrained(args.output)


if __name__ == "__main__":
    main()
