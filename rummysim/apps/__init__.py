"""This package holds what runs inside an app or a page, and builds it as WebAssembly."""
