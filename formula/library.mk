# The unit tables and the formula library, built into the program.

$(OBJ)/formula/units_table.o: rules/units.txt rules/analytes.txt
