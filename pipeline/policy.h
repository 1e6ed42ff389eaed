/* A policy: the options of every stage, from a built-in name or a YAML file. */
#pragma once

#include "analyzer/gate.h"
#include "artifacts/scanner.h"
#include "executor/executor.h"

/* Its lists grow with ARENA_PUSH in `arena`, which is how flags add to them. */
typedef struct {
    Arena arena;
    const char *base; /* the built-in policy at the root of `extends` */
    GateOptions gate; /* holds `network.allow` too */
    Limits limits;
    ScanOptions artifacts;  /* for a run's files */
    ScanOptions standalone; /* for `scan`: only the size limits that a policy file set */
} Policy;

#define AUTO_POLICY __attribute__((cleanup(policy_free))) Policy

/* `name` is a built-in policy or a path; NULL is "default". Free the policy in either case. */
bool policy_load(const char *name, Policy *policy, Error *err);
void policy_free(Policy *policy);

/* Sets one of `limits` by its public name ("timeout", "max_output") from text such as "30s". */
bool limits_set(Limits *limits, const char *name, const char *text, Error *err);
/* Applies a request's `limits` object. Raising one is ERROR_USAGE. */
bool limits_lower(Limits *limits, Span json_object, Error *err);

/* The effective policy, in a form that loads again. */
void policy_write_yaml(const Policy *policy, Buffer *out);
void policy_write_json(const Policy *policy, Buffer *out);
