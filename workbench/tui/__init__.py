"""The terminal interface. It draws a `judging.Session` and passes keys to it.

To add a screen: subclass `screen.ActionScreen` with a mode of its own, list its actions in
`actions.ACTIONS`, and open it from an `action_` method of the app. `app.open_output` turns from any screen
to an output, for editing.
"""

import os

# Textual reads these on import. With the kitty keyboard protocol on, iTerm2 drops composed Chinese.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
# A frame is drawn only after a change, so a high rate costs nothing and shortens the wait for it.
os.environ.setdefault("TEXTUAL_FPS", "240")
