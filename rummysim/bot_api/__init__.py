"""This package holds what `rummysim.bot` offers: the view, the toolkit and imagined worlds."""
