"""What turns a typed function into a Mistral action: its inputs, its errors and the size of its result."""
