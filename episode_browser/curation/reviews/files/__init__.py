"""Reviews as JSON and CSV files."""
