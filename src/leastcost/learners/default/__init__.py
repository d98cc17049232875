"""The default learner, `Blend`, and its members: forests, boosting and smooth models."""
