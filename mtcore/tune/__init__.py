"""The weights of the log-linear model."""
