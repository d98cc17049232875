"""Policies in which the costs shape the model, or take another road than expected cost."""
