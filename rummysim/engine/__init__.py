"""The engine holds the cards, the rules and the loops that all games share. It is compiled, and does no I/O."""
