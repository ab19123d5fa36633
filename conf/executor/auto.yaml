# Runs in this process, and moves to Ray once that would save time.
kind: auto
