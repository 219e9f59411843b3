"""Shadekiln's Python tools."""
