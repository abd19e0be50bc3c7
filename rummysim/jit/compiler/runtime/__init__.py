"""The runtime is Python's and NumPy's types and functions, written again for the compiler to read.

Python never runs this code. The code is compiled with each bot, for the types that the bot uses. Each function gives
exactly what the original does, or calls `bail` to leave the move to Python, or `refuse` to stop the bot compiling.
"""
