"""Ansor."""
