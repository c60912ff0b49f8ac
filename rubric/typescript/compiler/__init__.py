"""The native TypeScript compiler, and how it is asked."""
