$(OBJ)/executor/interpreter.o: executor/interpreter_probe.py
