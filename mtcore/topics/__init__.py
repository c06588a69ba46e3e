"""Topic models: LDA, and DiscLDA, whose topics keep what predicts a label. Start with `estimators`."""
