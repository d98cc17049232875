"""AdaBoost: one loop, the rules that vary it, and the members that it grows."""
