"""Read what a judge concluded: a verdict, a score or a choice."""
