"""Datasets that are tables in the Hub's layouts."""
