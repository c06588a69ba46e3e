"""The terminal interface. It draws a `judging.Session` and passes keys to it."""

import os

# With the kitty keyboard protocol on, iTerm2 drops composed Chinese. Textual reads this on import.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
