"""What a policy can say of itself: its summary, reasons, drift, and other costs."""
