"""Takes a camera's faults out of its pictures, before anything looks at the table. Private."""
