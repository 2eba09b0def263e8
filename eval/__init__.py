"""Measures Sordino, and trains its guide."""
