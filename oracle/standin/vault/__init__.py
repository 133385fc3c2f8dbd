"""The SQLite vault. Each module beside store.py defines its own tables and the calls that use them."""
