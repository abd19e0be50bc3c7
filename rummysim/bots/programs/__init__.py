"""This package drives programs, which are strategies in any language. See docs/protocol.md."""
