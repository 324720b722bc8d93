"""What leaves the app: an episode's signals as CSV, and curated episodes as a LeRobot dataset."""
