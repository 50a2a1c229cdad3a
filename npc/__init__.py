"""Brains and steering for characters that no player controls."""
