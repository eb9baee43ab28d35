"""What the sidebar does: its operators, and the timer, undo steps and approvals behind them."""


def classes() -> tuple[type, ...]:
    from . import attachments, chat, chat_list, composer, file_data, keyboard, setup, turns, undo

    modules = (composer, keyboard, attachments, chat, chat_list, turns, undo, setup, file_data)
    return tuple(cls for module in modules for cls in module.CLASSES)
