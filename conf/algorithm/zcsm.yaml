# ZCS with a register (Cliff and Ross 1994).
preset: zcs

memory_bits: 1
null_action: true
