$(OBJ)/pipeline/policy.o: $(wildcard rules/policies/*.yaml)

include $(filter-out %/module.mk,$(wildcard pipeline/*.mk))
