"""The turn loop."""

import time
from collections.abc import Callable, Generator, Iterable, Sized
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from .answer import Answer, Asker
from .cancel import Cancel
from .conversation import Conversation, Ending
from .dispatch import Dispatcher, log, log_word
from .errors import Cancelled, CoreAIError
from .events import Call, CallFinished, CallStarted, Done, Event, Notice, Reply, Text
from .messages import AssistantMessage, ToolCall, Usage, UserMessage
from .model import Model
from .repeats import ALREADY_DONE, RepeatGuard
from .roles import Role
from .settings import Settings
from .tool import Result, Tool

ATTEMPTS = 3
_WRAP_UP = "Make no more calls. Tell the user in plain words what is done, and what is not."

_LONG_REPLY_CALLS = 16


class Turn:
    """One prompt, and the rounds of calls that answer it."""

    def __init__(
        self,
        role: Role,
        model: Model,
        tools: Iterable[Tool],
        conversation: Conversation,
        settings: Settings,
        cancel: Cancel,
        review: Callable[[], str | None] | None = None,
        changed: Callable[[], bool] = lambda: False,
        batch: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self._batch = batch
        self._changed = changed
        self._role = role
        self._conversation = conversation
        self._settings = settings
        self._cancel = cancel
        self._review = review if settings.auto_check else None
        self._dispatcher = Dispatcher(tools, settings, role.name)
        system = role.system_prompt(settings.axes)
        self._asker = Asker(model, conversation.window, system, self._dispatcher.tools, settings)
        self._guard = RepeatGuard()
        self._texts: list[str] = []
        self._calls: list[Call] = []
        self._usage = Usage()
        self._rounds = 0
        self._checked = False

    def run(self, prompt: UserMessage) -> Generator[Event, None, None]:
        """Yield the turn's events, and Done last, however it ends."""
        started = time.perf_counter()
        self._conversation.begin(prompt)
        # This stands if the caller walks away from the generator, or presses Ctrl+C.
        error: str | None = str(Cancelled())
        cause = None
        try:
            error = yield from self._loop()
        except CoreAIError as failure:
            error, cause = str(failure), failure
        finally:
            changed = self._changed()
            unchanged = self._role.edits and not changed
            ending = Ending(error, self._usage, time.perf_counter() - started, unchanged)
            self._conversation.end(ending)
            self._log_summary(ending)
        text = "\n\n".join(self._texts)
        reply = Reply(error is None, text, tuple(self._calls), self._usage, error, self._rounds, changed)
        yield Done(reply, cause, unchanged)

    def _loop(self) -> Generator[Event, None, str | None]:
        """Returns why the turn failed, or None."""
        failures = repeats = 0
        while self._rounds < self._settings.max_rounds:
            answer = yield from self._ask()
            if answer.message.calls:
                requests = tuple(map(self._dispatcher.resolve, answer.message.calls))
                self._conversation.add(replace(answer.message, calls=requests))
                calls = yield from self._run_calls(requests)
                problem = None if any(calls) else f"{calls[-1].name}: {calls[-1].result}"
                repeats = repeats + 1 if all(call.result is ALREADY_DONE.value for call in calls) else 0
            elif problem := self._fault(answer):
                if failures and (other_way := self._after_imitation(answer)):
                    return (yield from other_way)
                self._remind(answer)
            else:
                self._conversation.add(_spoken(answer))
                if not (yield from self._check_work()):
                    return None
            failures = failures + 1 if problem else 0
            if failures == ATTEMPTS:
                return f"The model failed {ATTEMPTS} times in a row. The last time: {problem}"
            if repeats == ATTEMPTS - 1:
                yield from self._wrap_up()
                return None
        yield from self._wrap_up()
        return f"The turn used all of its {self._rounds - 1} rounds. Ask it to go on, or raise max_rounds."

    def _after_imitation(self, answer: Answer) -> Generator[Event, None, str | None] | None:
        """Another way to end the turn, for a model that a reminder has not helped. There is none here."""
        return None

    def _ask(self, *, offer_tools: bool = True) -> Generator[Event, None, Answer]:
        self._rounds += 1
        speaks = self._role.mode != "tools_only"
        shown: list[str] = []
        stream = self._asker.ask(self._cancel, offer_tools=offer_tools)
        try:
            while True:
                event = next(stream)
                if not isinstance(event, Text):
                    yield event
                elif speaks:
                    shown.append(event.text)
                    yield Text(f"\n\n{event.text}") if self._texts and len(shown) == 1 else event
        except StopIteration as end:
            answer: Answer = end.value
        except CoreAIError:
            # What the user has already read stays in the chat.
            if shown:
                self._texts.append("".join(shown))
                self._conversation.add(AssistantMessage(self._texts[-1]))
            raise
        finally:
            stream.close()
        self._usage += answer.usage
        if speaks and answer.message.text:
            self._texts.append(answer.message.text)
        if answer.truncated:
            yield Notice("The reply reached the model's output limit. Raise max_output_tokens for more.")
        return answer if speaks else replace(answer, message=replace(answer.message, text=""))

    def _run_calls(self, requests: tuple[ToolCall, ...]) -> Generator[Event, None, list[Call]]:
        self._guard.start_round(requests)
        with self._batch_for(requests):
            for request in requests:
                yield from self._run_call(request, ALREADY_DONE if self._guard.is_repeat(request) else None)
        self._cancel.check()
        return self._calls[-len(requests) :]

    def _batch_for(self, requests: Sized) -> AbstractContextManager[object]:
        """Many calls in a row share one look at the scene, unless a program's tools may change it."""
        is_long = len(requests) >= _LONG_REPLY_CALLS
        return self._batch() if is_long and not self._role.actions else nullcontext()

    def _run_call(self, request: ToolCall, instead: Result | None = None) -> Generator[Event, None, Call]:
        yield CallStarted(request.name, request.arguments)
        outcome = self._dispatcher.run(request, self._cancel, instead)
        self._guard.record(request, outcome.result)
        self._calls.append(outcome.call)
        self._conversation.add(outcome.message(request.id, self._settings.max_result_chars))
        yield CallFinished(outcome.call)
        return outcome.call

    def _fault(self, answer: Answer) -> str | None:
        """Why a reply without calls cannot end the turn."""
        if self._role.mode == "tools_only":
            return None if any(self._calls) else "it made no call that worked."
        # After the check, silence means that there was nothing to mend: the answer is already given.
        if answer.unusable and not (self._checked and answer.silent):
            return answer.fault
        return None

    def _remind(self, answer: Answer) -> None:
        self._conversation.add(AssistantMessage("(No usable reply.)", automatic=True))
        self._tell(answer.reminder)

    def _check_work(self) -> Generator[Event, None, bool]:
        """Once in a turn, show the model what is wrong with what it built. True if something is."""
        out_of_rounds = self._rounds >= self._settings.max_rounds
        if self._review is None or self._checked or not any(self._calls) or out_of_rounds:
            return False
        self._checked = True
        if findings := self._review():
            yield findings_notice(findings)
            self._tell(
                f"Automatic check of your work:\n{findings}\nMend what is not meant, then answer briefly."
            )
        return bool(findings)

    def _wrap_up(self) -> Generator[Event, None, None]:
        self._tell(_WRAP_UP)
        answer = yield from self._ask(offer_tools=False)
        if answer.message.text:
            self._conversation.add(AssistantMessage(answer.message.text))

    def _tell(self, text: str) -> None:
        self._conversation.add(UserMessage(text, automatic=True))

    def _log_summary(self, ending: Ending) -> None:
        tools = ",".join(
            f"{log_word(call.name)}({'ok' if call else 'fail'},{call.seconds * 1000:.0f}ms)"
            for call in self._calls
        )
        log.info(
            "LLM ◀ %s status=%s dur=%.0fms rounds=%d tokens=%d+%d tools=[%s]",
            *(self._dispatcher.label, "FAIL" if ending.error else "OK", ending.seconds * 1000, self._rounds),
            *(ending.usage.input_tokens, ending.usage.output_tokens, tools),
        )


def faults(findings: str) -> list[str]:
    """What the check found, without the calls that it offers the model."""
    return [line.partition(" Mend: ")[0] for line in findings.splitlines()]


def findings_notice(findings: str) -> Notice:
    return Notice("\n".join(["The automatic check found:", *faults(findings)]))


def _spoken(answer: Answer) -> AssistantMessage:
    """Servers refuse an empty message in the history."""
    return answer.message if answer.message.text else AssistantMessage("(Done.)", automatic=True)
