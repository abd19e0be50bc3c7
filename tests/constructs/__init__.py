"""A table of Python's constructs. Each public function takes a view, and must give the same result compiled.

One whose name starts with `inexact_` may give a move back to Python. The others may only where Python raises.
"""
