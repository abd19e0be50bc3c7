"""This package turns LLVM IR into a WebAssembly module that imports nothing. It needs no linker."""
