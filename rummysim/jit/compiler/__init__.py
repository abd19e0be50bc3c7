"""Compiles a bot's Python to LLVM IR that means the same, or says what stands in the way. See docs/compiler.md."""
