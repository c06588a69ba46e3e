"""Settings, cached training stages, the model folder, and translating with it."""
