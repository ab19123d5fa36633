"""Running a user's own operators and measures, and keeping their mistakes out of the kernel."""
