"""Real agents, a scripted model and a real tma1, on a throwaway machine."""
