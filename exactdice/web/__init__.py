"""A page to design on. `api` knows nothing of HTTP, and `server` nothing of dice."""
