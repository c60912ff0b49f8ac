"""The native TypeScript compiler: where it is installed, and how it is asked."""
