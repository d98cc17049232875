"""From the caller's table to checked training rows: columns, outcomes, leaks and forecasts."""
