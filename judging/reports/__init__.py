"""Show a sweep that has run: `page` writes its HTML page, and `exports` adds its verdicts to the user's own rows."""
