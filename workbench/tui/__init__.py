"""The terminal interface. It draws a `judging.Session` and passes keys to it.

To add a screen: subclass `pane.Pane` with a mode of its own, list its actions in `actions.ACTIONS`, and open
it from an `action_` method of `panes.Panes`. `reader.DocumentScreen` shows any report document.
"""

import os

# Textual reads these on import. With the kitty keyboard protocol on, iTerm2 drops composed Chinese.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
# A frame is drawn only after a change, so a high rate costs nothing and shortens the wait for it.
os.environ.setdefault("TEXTUAL_FPS", "240")
