from support.configured_server import server

__all__ = ["server"]
