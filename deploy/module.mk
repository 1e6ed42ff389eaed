# Needs etcd, kube-apiserver and kubectl on PATH, so it is no part of `make test`.
.PHONY: test-kubernetes
test-kubernetes:
	$(PYTEST) -n 0 tests/deploy $(T)
