"""Robots' logs: MCAP, and the bags of ROS 1 and ROS 2. Only the chunks that are needed are read."""
