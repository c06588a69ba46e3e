"""From raw lines to word ids and back."""
