"""What people decide about episodes, and how they choose among them."""
