# A copy of airlock-jail in which tests/e2e/executor/test_faults.py can fail any of these calls.
FAILING_CALLS := bind chdir close_range dup2 execve fchdir fchown flock fork fstat64 getrlimit64 ioctl \
	listen madvise mkdir mkdirat mknod mmap64 open64 openat64 prctl pread64 recvmsg \
	sched_getaffinity sched_setaffinity sendmsg setgroups sethostname setpgid setresgid setresuid \
	setrlimit64 setsid setsockopt signalfd sigprocmask socket socketpair symlink symlinkat syscall \
	unshare write
FAILING_LIST := $(OBJ)/tests/executor/failing_calls.inc
FAILING_JAIL := $(BUILD)/tests/failing-jail
GENERATED += $(FAILING_LIST)

$(FAILING_LIST): tests/executor/faults.mk
	$(call quiet,GEN) printf 'WRAP(%s)\n' $(FAILING_CALLS) >$@

$(OBJ)/jail/tests/executor/failing_calls.o: $(FAILING_LIST)

$(FAILING_JAIL): INSTRUMENT :=
$(FAILING_JAIL): $(call jail_objects,confine/helper/program.c tests/executor/failing_calls.c)
	$(call quiet,LD) $(LINK) -pie $(FAILING_CALLS:%=-Wl,--wrap=%) $^ -o $@

test-programs: $(FAILING_JAIL)
