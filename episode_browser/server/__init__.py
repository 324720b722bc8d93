"""Starts the app, and decides who may reach it."""
