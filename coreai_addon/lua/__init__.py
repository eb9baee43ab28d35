"""The Lua sandbox. It is handed callables and knows no tools."""
