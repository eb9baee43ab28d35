"""A run's results, as JSON and as one HTML page that holds its own pictures."""

import base64
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from html import escape
from pathlib import Path
from string import Template

from ...agent.events import Call
from ...agent.jsondata import JsonObject
from ...store.files import write_atomically
from ..output import printable
from .running import Attempt
from .tasks import VERSION, suite

RESULTS, PAGE = "results.json", "report.html"
FORMAT = 1


@dataclass(frozen=True)
class Run:
    # None where scripts stood in for a model.
    model: str | None
    provider: str | None
    scripted: str | None
    started: str
    blender: str
    auto_check: bool
    guided: str | None = None
    # The name of the file of other wordings.
    prompts: str | None = None
    suite_version: int = VERSION

    @property
    def title(self) -> str:
        return f"Scripted answers ({self.scripted}), not a model" if self.scripted else f"{self.model}"


def results(run: Run, outcomes: Sequence[Attempt]) -> JsonObject:
    categories = {
        name: _totals([outcome for outcome in outcomes if outcome.task.category == name])
        for name in dict.fromkeys(outcome.task.category for outcome in outcomes)
    }
    return {
        "version": FORMAT,
        "suite_size": len(suite(run.suite_version)),
        **asdict(run),
        **_totals(outcomes),
        "categories": categories,
        "tasks": [_row(outcome) for outcome in outcomes],
    }


def headline(data: JsonObject) -> str:
    """A score must not pass for the model's where the server was at fault."""
    failures = f", and the server failed in {data['server_failures']}" if data["server_failures"] else ""
    return f"{data['passed']} of {data['total']} passed{failures}"


def write(folder: Path, run: Run, outcomes: Sequence[Attempt]) -> None:
    data = results(run, outcomes)
    write_atomically(folder / RESULTS, json.dumps(data, indent=1).encode())
    rows = [*data["categories"].items(), ("all", data)]
    page = Template((Path(__file__).with_name(PAGE)).read_text(encoding="utf-8")).substitute(
        title=escape(run.title),
        score=headline(data),
        facts=escape(
            f"{len(outcomes)} of the {data['suite_size']} tasks in suite {run.suite_version} were run · "
            f"{run.started} · "
            f"Blender {run.blender} · automatic check {'on' if run.auto_check else 'off'}"
            + (f" · wordings from {run.prompts}" if run.prompts else "")
        ),
        rows="".join(_table_row(name, totals) for name, totals in rows),
        cards="".join(map(_card, outcomes)),
    )
    write_atomically(folder / PAGE, page.encode(errors="replace"))


def _totals(outcomes: Sequence[Attempt]) -> JsonObject:
    passed = sum(outcome.passed for outcome in outcomes)
    return {
        "score": round(passed / max(len(outcomes), 1), 4),
        "passed": passed,
        "total": len(outcomes),
        "server_failures": sum(outcome.server_failed for outcome in outcomes),
        **_cost(outcomes),
    }


def _cost(outcomes: Sequence[Attempt]) -> JsonObject:
    return {
        "rounds": sum(outcome.reply.rounds for outcome in outcomes),
        "input_tokens": sum(outcome.reply.usage.input_tokens for outcome in outcomes),
        "output_tokens": sum(outcome.reply.usage.output_tokens for outcome in outcomes),
        "seconds": round(sum(outcome.seconds for outcome in outcomes), 2),
    }


def _row(outcome: Attempt) -> JsonObject:
    task, reply = outcome.task, outcome.reply
    return {
        "name": task.name,
        "category": task.category,
        "prompt": task.prompt,
        "passed": outcome.passed,
        "criteria": [asdict(criterion) for criterion in outcome.criteria],
        **_cost([outcome]),
        "text": reply.text,
        "error": reply.error,
        "changed": reply.changed,
        "calls": [_call(call) for call in reply.calls],
    }


def _call(call: Call) -> JsonObject:
    result = printable(call)
    return {"name": call.name, "arguments": call.arguments, "ok": call.ok, "result": result}


def _table_row(name: str, totals: JsonObject) -> str:
    cells = [
        f"<meter value='{totals['score']}'></meter> {totals['passed']} of {totals['total']}",
        *(f"{totals[key]:,.0f}" for key in ("rounds", "input_tokens", "output_tokens", "seconds")),
    ]
    return f"<tr><th>{escape(name)}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _card(outcome: Attempt) -> str:
    task, reply, verdict = outcome.task, outcome.reply, "passed" if outcome.passed else "failed"
    pictures = "".join(
        f'<figure><img alt="{caption}" src="data:image/jpeg;base64,{base64.b64encode(data).decode()}">'
        f"<figcaption>{caption}</figcaption></figure>"
        for caption, data in outcome.pictures.items()
    )
    criteria = "".join(
        f'<li class="{"met" if item.met else "unmet"}">{escape(item.text)}</li>' for item in outcome.criteria
    )
    calls = [
        f"{call.name} {json.dumps(call.arguments)}{'' if call else f' failed: {call.result}'}"
        for call in reply.calls
    ]
    transcript = escape("\n".join([*calls, reply.text]).strip())
    tokens = reply.usage.input_tokens + reply.usage.output_tokens
    return (
        f'<article class="{verdict}"><h2>{escape(task.name)} <small>{escape(task.category)}</small>'
        f"<span>{verdict}</span></h2><q>{escape(task.prompt)}</q><div>{pictures}</div><ul>{criteria}</ul>"
        + (f'<p class="unmet">{escape(reply.error)}</p>' if reply.error else "")
        + f"<small>{reply.rounds} rounds · {tokens:,} tokens · {outcome.seconds:.1f} s</small>"
        + (
            f"<details><summary>Calls and reply</summary><pre>{transcript}</pre></details>"
            if transcript
            else ""
        )
        + "</article>\n"
    )
