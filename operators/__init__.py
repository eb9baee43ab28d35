"""What the sidebar does: its operators, and the timer, undo steps and approvals behind them."""


def classes() -> tuple[type, ...]:
    from . import chat, composer, file_data, setup

    return (*composer.CLASSES, *chat.CLASSES, *setup.CLASSES, *file_data.CLASSES)
