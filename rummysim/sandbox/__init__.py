"""Runs other people's code in processes that can do no harm. It knows no rummy."""
