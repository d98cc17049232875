"""What decisions cost, and whether one way of deciding is really cheaper."""
