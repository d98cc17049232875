"""Learners know no costs and give probabilities."""
