# The Windows builds of Python and bpy, and Debian 13's Wine to run them: Debian 12's cannot load pydantic.

trixie_packages wine wine64 iproute2
python scripts/windows.py
