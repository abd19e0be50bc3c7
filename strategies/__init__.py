"""The bundled strategies. A bot of your own may import them, as `from rummysim.bundled import greedy`."""
