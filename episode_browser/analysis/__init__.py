"""What can be worked out from a dataset's values: their meaning, insights, checks, and the scan that runs them."""
