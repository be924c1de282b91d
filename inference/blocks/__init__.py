"""The parameter half of every method: one block of updates for each kind of site."""
