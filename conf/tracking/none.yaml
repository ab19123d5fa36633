# Only the results folder.
kind: none
