"""What the referee learns of a table as it plays: how good its calls are there, and what each face is."""
