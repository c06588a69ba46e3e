"""Neural language and translation models. Only `settings` can be imported without PyTorch."""
