"""Runs a call as the sidebar does, with a user who allows everything."""

from concurrent.futures import Future

from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.settings import Settings
from coreai_addon.scene.transaction import Transaction


def questions_of(action, target, **fields):
    """What the user is asked."""
    asked = []

    def allow(question):
        asked.append(question.text)
        answer = Future()
        answer.set_result(True)
        return answer

    with Transaction(Settings(), allow) as transaction:
        transaction.tools()["world_command"].run({"action": action, "targetName": target, **fields}, Cancel())
    return asked
