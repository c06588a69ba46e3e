"""Which subjects a system fails on. Only `learning`, `passages` and `peculiar` import the topic models."""
