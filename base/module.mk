$(OBJ)/base/secrets.o: rules/secrets.txt
