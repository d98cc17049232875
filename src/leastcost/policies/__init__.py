"""Policies take costs and give actions."""
