"""A learner's compiled state: compiling the kernel, and building, copying and saving the state."""
