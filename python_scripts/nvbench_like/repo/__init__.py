"""The user's git repository: its commits, and built checkouts of them."""
