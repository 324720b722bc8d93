"""Parquet and Arrow, read a few rows at a time; CSV and JSON Lines."""
