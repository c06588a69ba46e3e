"""The parts of `everything.py`: its inputs, its cases, and how a process is timed."""
