"""What the sidebar does: its operators, and the timer, undo steps and approvals behind them."""


def classes() -> tuple[type, ...]:
    from . import chat, chat_list, composer, file_data, setup, turns, undo

    modules = (composer, chat, chat_list, turns, undo, setup, file_data)
    return tuple(cls for module in modules for cls in module.CLASSES)
