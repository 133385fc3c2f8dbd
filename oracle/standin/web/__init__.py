"""Fetches pages and reads them."""
