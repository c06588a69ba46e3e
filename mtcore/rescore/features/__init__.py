"""The features of the JHU workshop on syntax for statistical machine translation (Och et al. 2003)."""
