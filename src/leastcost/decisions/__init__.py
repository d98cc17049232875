"""From probabilities and costs to actions."""
