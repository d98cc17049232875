"""What a fitted model costs and saves on rows whose outcomes are known."""
