"""What a study's outputs and judgments add up to."""
