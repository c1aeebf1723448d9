"""What the rows of the comparison share: the programs, the homes, clocks and tables."""
