"""What a scan found, for people and programs: evidence, insights, and the report as one HTML file."""
