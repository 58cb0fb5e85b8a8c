# Programs whose size, memory and growth are measured.
