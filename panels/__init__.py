"""What the sidebar shows. Nothing here changes the file."""


def classes() -> tuple[type, ...]:
    from . import sidebar

    return sidebar.CLASSES
