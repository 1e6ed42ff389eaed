"""The step never lands on zero, so only the time limit ends this."""
dose = 1.0
print("tapering")
while dose != 0:
    dose -= 0.1
