"""The connection test, run on a thread, and what it last found."""

from concurrent.futures import Future
from typing import TYPE_CHECKING

import bpy

from ..coreai_addon.agent.cancel import Cancel
from ..coreai_addon.agent.errors import UsageError

if TYPE_CHECKING:
    from ..coreai_addon.models.diagnose import Diagnosis

# The latest result, which stays on show while the next test runs.
diagnosis: "Diagnosis | None" = None
models: tuple[str, ...] = ()
_running: Cancel | None = None
# The role that was tested, and whether Blender was online. None when a test is due.
_tested: tuple[str, bool] | None = None


def testing() -> bool:
    return _running is not None


def forget() -> None:
    """The settings have changed. Whatever shows the result next starts a new test."""
    global _running, _tested
    if _running:
        _running.stop()
    _running = _tested = None


def heard(answered: bool) -> None:
    """A turn has ended. If it was answered, a failure on show is out of date."""
    if answered and diagnosis and not diagnosis.ok:
        forget()


def keep_fresh(role: str) -> None:
    if _tested != (role, bpy.app.online_access):
        test(role)


def test(role: str) -> None:
    global _running, _tested
    from ..coreai_addon.api.clients import permit
    from ..coreai_addon.models.diagnose import Diagnosis, diagnose
    from ..coreai_addon.store.settings import resolve
    from .clock import BackgroundTask

    def finished(outcome: Future[Diagnosis]) -> None:
        if not cancel.stopped:
            error = outcome.exception()
            _show(Diagnosis(False, "The test failed.", str(error)) if error else outcome.result())

    forget()
    _running = cancel = Cancel()
    _tested = role, bpy.app.online_access
    try:
        settings = resolve(role=role)
    except UsageError as error:
        _show(Diagnosis(False, "A setting is wrong.", str(error)))
    else:
        BackgroundTask(lambda: diagnose(settings, permit, cancel), finished, cancel.stop)


def _show(found: "Diagnosis") -> None:
    global diagnosis, models, _running
    diagnosis, models, _running = found, found.models, None
