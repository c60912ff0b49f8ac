"""Which attributes a value has and which arguments a call takes, with annotations or without."""
