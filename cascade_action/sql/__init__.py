"""SQL without regard to the file that holds it: dialects, binding, edits, proof and execution."""
