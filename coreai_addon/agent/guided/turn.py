"""A turn in guided mode."""

from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field

from ..answer import Answer
from ..cancel import Cancel
from ..conversation import Conversation
from ..errors import ModelError, ToolError
from ..events import Call, Event, Notice, Text
from ..jsondata import JsonObject, dumps
from ..messages import AssistantMessage, ToolCall
from ..model import Completion, Model, Request
from ..overview import Overview
from ..roles import DESIGNER, Role
from ..settings import Settings
from ..tool import Tool
from ..turn import Turn, faults, findings_notice
from . import plan, prompts, scene_text
from .names import Names, NotInScene
from .verb import Step
from .vocabulary import ANSWER, Menu, Vocabulary

_RESULTS_TOLD = 6
_FAULTS_SHOWN = 3
_SHORT = 160


@dataclass
class Guidance:
    """Whether a model is guided. It is kept from turn to turn."""

    # Why it is, as the user is told once. None while it is not.
    reason: str | None = None
    told: bool = False


@dataclass
class _PlanResult:
    done: list[Step] = field(default_factory=list)
    # Each failed step, with why it failed.
    failed: list[tuple[Step | None, str]] = field(default_factory=list)
    answer: str = ""
    reports: bool = False
    # The request is about a thing that is not there. A second plan could only take another for it.
    is_final: bool = False


class GuidedTurn(Turn):
    """An ordinary turn until `guidance` has a reason, which a model that only imitates calls gives it."""

    def __init__(
        self,
        role: Role,
        model: Model,
        tools: Iterable[Tool],
        conversation: Conversation,
        settings: Settings,
        cancel: Cancel,
        review: Callable[[], str | None] | None,
        changed: Callable[[], bool],
        batch: Callable[[], AbstractContextManager[object]],
        *,
        guidance: Guidance,
        overview: Callable[[], Overview] | None = None,
        memory: str = "",
    ) -> None:
        super().__init__(role, model, tools, conversation, settings, cancel, review, changed, batch)
        self._model = model
        self._guidance = guidance
        self._overview = overview
        self._memory = memory
        self._goal = ""
        self._vocabulary = Vocabulary(role, self._dispatcher.tools)

    def _loop(self) -> Generator[Event, None, str | None]:
        return self._guide() if self._guidance.reason is not None else super()._loop()

    def _after_imitation(self, answer: Answer) -> Generator[Event, None, str | None] | None:
        if not answer.attempted or answer.truncated or any(self._calls):
            return None
        self._guidance.reason = "the model wrote calls that could not be read"
        return self._guide()

    def _guide(self) -> Generator[Event, None, str | None]:
        if not self._guidance.told:
            self._guidance.told = True
            yield Notice(
                f"Guided mode is on, because {self._guidance.reason}. The setting `guided` turns it off."
            )
        prompt, overview = self._conversation.exchanges[-1].prompt, self._look()
        menu = yield from self._choose(overview, prompt.text)
        if menu is None:
            return "The model did not pick an action. Try again, or use a larger model."
        outcome = yield from self._carry_out(menu, overview, prompt.text, _PlanResult())
        if self._rounds < self._settings.max_rounds and (other := self._instead(overview, outcome)):
            outcome = yield from self._carry_out(other, overview, prompt.text, _PlanResult())
        elif outcome.failed and not outcome.is_final and self._rounds < self._settings.max_rounds:
            outcome = yield from self._mend(menu, prompt.text, outcome)
        findings = self._check()
        # One step does what was asked. Only several can spoil each other.
        if findings and len(outcome.done) > 1 and self._rounds < self._settings.max_rounds:
            findings = yield from self._correct(prompt.text, findings)
        yield from self._close(outcome)
        if findings:
            yield findings_notice(findings)
        if not (any(self._calls) or self._texts or outcome.failed):
            return "The model neither answered nor made a call. Try again, or use a larger model."
        if not outcome.failed:
            return None
        state = "Not all of it was done." if any(self._calls) else "It could not be done."
        return f"{state} {outcome.failed[0][1]}"

    def _look(self) -> Overview:
        return self._overview() if self._overview else Overview()

    def _choose(self, overview: Overview, request: str) -> Generator[Event, None, Menu | None]:
        vocabulary = self._vocabulary
        if not vocabulary.edits:
            return vocabulary.whole_menu()
        context = "\n".join([scene_text.names(overview), *self._earlier()[:1]])
        reply = yield from self._fill(
            prompts.choose(vocabulary, context, request, things=len(overview.solid))
        )
        self._goal = str(reply.get("goal", ""))
        chosen = plan.chosen(reply, vocabulary.verbs)
        if not any(map(str.isnumeric, request)):
            chosen = [vocabulary.verbs[name].without_numbers or name for name in chosen]
        return vocabulary.menu(chosen) if chosen else None

    def _instead(self, overview: Overview, outcome: _PlanResult) -> Menu | None:
        """For a plan that only set out to copy what has yet to be made."""
        step = outcome.failed[0][0] if outcome.failed and not outcome.done else None
        if step is None or str(step.get("thing")) in {*overview.taken, *overview.series}:
            return None
        other = self._vocabulary.verbs[step["do"]].instead
        return self._vocabulary.menu_of(other) if other else None

    def _mend(self, menu: Menu, request: str, first: _PlanResult) -> Generator[Event, None, _PlanResult]:
        done = [dumps(step)[:_SHORT] for step in first.done[-3:]]
        failed = [f"{dumps(step) if step else ''} {why[:_SHORT]}".strip() for step, why in first.failed[:2]]
        second = yield from self._carry_out(menu, self._look(), prompts.mending(request, done, failed), first)
        # A failure stands unless each failed step has got one that worked in its place.
        is_mended = not second.failed and len(second.done) >= len(first.failed)
        return _PlanResult(
            first.done + second.done,
            [] if is_mended else first.failed,
            first.answer or second.answer,
            first.reports or second.reports,
        )

    def _check(self) -> str | None:
        return self._review() if self._review and any(self._calls) else None

    def _correct(self, request: str, findings: str) -> Generator[Event, None, str | None]:
        """Let the model move what this turn has touched, and nothing else. Returns what is still wrong."""
        menu, overview = self._vocabulary.correcting_menu(), self._look()
        names, touched = Names(overview), {name for call in self._calls for name in call.touched}
        asked = prompts.correcting(request, faults(findings)[:_FAULTS_SHOWN])
        reply = yield from self._fill(prompts.plan(menu, names, "", "", asked, ()))
        with suppress(ToolError):
            for step in plan.steps(reply, menu.by_name):
                requests = plan.calls(step, menu.by_name[step["do"]], names)
                if requests and touched.issuperset(map(str, step["things"])):
                    yield from self._run_in_order(requests)
        return self._check()

    def _carry_out(
        self, menu: Menu, overview: Overview, request: str, earlier: _PlanResult
    ) -> Generator[Event, None, _PlanResult]:
        names = Names(overview, f"{self._goal} {self._conversation.exchanges[-1].prompt.text}")
        verbs, outcome = menu.by_name, _PlanResult()
        scene = [scene_text.describe(overview, sizes=menu.verbs[0].shows_sizes)] if overview.things else []
        context = "\n".join([*scene, self._memory, *self._earlier()]).replace("\n\n", "\n")
        # The default role's prompt is about its tools, which a plan does not see.
        preamble = "" if self._role.prompt == DESIGNER.prompt else self._role.prompt
        images = self._conversation.exchanges[-1].prompt.images
        reply = yield from self._fill(prompts.plan(menu, names, preamble, context, request, images))
        try:
            steps = plan.steps(reply, verbs)
        except ToolError as error:
            return _PlanResult(failed=[(None, str(error))])
        tried = [*earlier.done, *(step for step, _ in earlier.failed)]
        for step in (step for step in steps if step not in tried):
            verb = verbs[step["do"]]
            try:
                problem = yield from self._run_in_order(plan.calls(step, verb, names))
            except ToolError as error:
                problem = str(error)
                outcome.is_final |= isinstance(error, NotInScene)
            if problem:
                outcome.failed.append((step, problem))
                continue
            if verb is ANSWER:
                outcome.answer = step["text"]
            else:
                outcome.done.append(step)
                outcome.reports |= verb.reports
        return outcome

    def _run_in_order(self, requests: list[ToolCall]) -> Generator[Event, None, str | None]:
        """Returns why a step failed. Its later calls build on its earlier ones, so a failure ends it."""
        with self._batch_for(requests):
            for request in requests:
                self._conversation.add(AssistantMessage("", (request,)))
                if not (call := (yield from self._run_call(request))):
                    self._cancel.check()
                    return str(call.result)
        return None

    def _close(self, outcome: _PlanResult) -> Generator[Event, None, None]:
        if self._role.mode == "tools_only":
            return
        if outcome.reports or not self._vocabulary.edits:
            answer = yield from self._ask(offer_tools=False)
            words = answer.message.text
        elif words := _results(self._calls) or outcome.answer:
            yield Text(f"\n\n{words}" if self._texts else words)
            self._texts.append(words)
        if words:
            self._conversation.add(AssistantMessage(words))

    def _earlier(self) -> list[str]:
        """The turn before this one, which is what "it" and "that" refer to."""
        if len(self._conversation.exchanges) < 2:
            return []
        last = self._conversation.exchanges[-2]
        words = [f"Its result: {item[:_SHORT]}" for item in last.items() if isinstance(item, str)]
        return [f"Earlier request, now done: {dumps(last.prompt.text[:_SHORT])}", *words[-1:]]

    def _fill(self, request: Request) -> Generator[Event, None, JsonObject]:
        self._rounds += 1
        texts: list[str] = []
        completion = None
        for piece in self._model.respond(request, self._cancel):
            self._cancel.check()
            if isinstance(piece, Text):
                texts.append(piece.text)
            elif isinstance(piece, Completion):
                completion = piece
            else:
                yield piece
        if completion is None:
            raise ModelError("The model's reply ended early. Try again.")
        self._usage += completion.usage
        return plan.decode("".join(texts))


def _results(calls: list[Call]) -> str:
    """What the tools said, which is the only account of the work that can be trusted."""
    told = [_sentence(call) for call in calls if call]
    rest = len(told) - _RESULTS_TOLD
    return " ".join([*told[:_RESULTS_TOLD], *[f"And {rest:,} more."] * (rest > 0)])


def _sentence(call: Call) -> str:
    result = call.result
    if isinstance(result, dict) and "total" in result:
        notes = "".join(f" Note: {note}" for note in result.get("notes", ()))
        return f"Laid out {result['total']:,} objects, from {dumps(result['objects'][0])} on.{notes}"
    if isinstance(result, dict) and "left_out" in result:
        missing = ", ".join(dict.fromkeys(each["item"].replace("_", " ") for each in result["left_out"]))
        return f"Placed {len(result['placed']):,} things.{f' No room for: {missing}.' * bool(missing)}"
    text = result if isinstance(result, str) else dumps(result)
    return text if text.endswith(".") else f"{text}."
