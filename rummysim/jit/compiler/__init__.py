"""The compiler turns a bot's Python into LLVM IR that means the same, or lists the obstacles."""
