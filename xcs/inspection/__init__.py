"""Looking at a learner: its rules, the steps of a problem, and tables for a notebook."""
