"""One module for each kind of work. Its `measure` checks the outcome, then gives a section."""
