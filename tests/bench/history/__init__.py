"""Made-up sessions, shaped like the recordings. The order of random draws fixes the output."""
