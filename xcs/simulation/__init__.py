"""What environments run with: a compiled world, problems that Python steps, a frozen policy."""
